"""Priors, Bayes factors and posteriors. Pure; `priors`, `model` and `labels` need no numpy."""
