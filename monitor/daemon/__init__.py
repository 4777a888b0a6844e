"""The always-on process: a worker for each study, and its signs of life."""
