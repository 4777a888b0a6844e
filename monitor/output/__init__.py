"""One redacted view of a study, and the terminal, messages, HTML and plots made from it."""
