"""Decisions by people, as frozen values that the terminal and the browser both hand to a desk."""
