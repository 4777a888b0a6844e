"""What each recipient, and the log, is told of a transaction."""

from monitor.output.messages.news import compose, compose_stop, digest, log_lines, notice

__all__ = ["compose", "compose_stop", "digest", "log_lines", "notice"]
