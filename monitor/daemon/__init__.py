"""The always-on process: a worker for each study, its folders and its messages."""
