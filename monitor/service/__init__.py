"""The daemon: scan, watch, deliver, heartbeat and the status page."""
