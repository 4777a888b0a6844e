"""Setting up a study: what a sample file suggests, and the commented study file."""
