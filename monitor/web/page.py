"""The earlier way to start the lab page."""

from pathlib import Path
from typing import Any

from monitor.web import server


def serve(files: Any, state: Path | None, address: str, **options: bool) -> server.Server:
    """Use `monitor.web.server.serve`."""
    return server.serve(files.__self__, address, **options)
