"""What each recipient, and the log, is told. A stop's title begins with STOP, and no other does."""

from monitor.output.messages.letters import compose, compose_stop
from monitor.output.messages.log import log_lines
from monitor.output.messages.news import digest, notice

__all__ = ["compose", "compose_stop", "digest", "log_lines", "notice"]
