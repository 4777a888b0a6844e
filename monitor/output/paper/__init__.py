"""Text for a preregistration and for a paper."""
