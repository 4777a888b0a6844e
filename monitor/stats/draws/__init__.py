"""Simulated data, from which each kind of test picks its own. Start with `simulation`."""
