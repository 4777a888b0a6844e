"""Check a record against itself, and hand it to others. Nothing here changes a record."""
