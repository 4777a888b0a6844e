"""A study's record: its SQLite ledger, the one writer, erasure and audit."""
