"""Bytes to a table of text. No files are opened here."""
