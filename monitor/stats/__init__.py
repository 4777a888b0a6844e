"""Kinds of test, priors, Bayes factors and posteriors. Pure: no files, no clock."""
