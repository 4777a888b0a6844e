"""seqmon in the browser."""
