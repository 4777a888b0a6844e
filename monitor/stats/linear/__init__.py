"""The default Bayes factor for linear models (Rouder et al., 2012), at a cost free of n."""
