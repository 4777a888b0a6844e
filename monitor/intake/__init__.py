"""Bytes to a table, and a table to participants' scores or a reason."""
