# Two Bayesian mixed models for seqmon, compared by bridge sampling.
# seqmon runs: Rscript brms.R IN.csv OUT.json
library(brms)

paths <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(paths[1], colClasses = c(participant = "character"), encoding = "UTF-8")
trials$familiar <- ifelse(trials$speaker == "familiar", 0.5, -0.5)

# A Bayes factor needs a proper prior on everything, and far more draws than an estimate does.
shared <- c(prior(normal(0, 1.5), class = Intercept), prior(normal(0, 1), class = sd))
fit <- function(formula, priors) {
  brm(
    formula, data = trials, family = bernoulli(), prior = priors, seed = 1, refresh = 0,
    chains = 4, cores = 2, warmup = 1000, iter = 11000, save_pars = save_pars(all = TRUE),
    control = list(adapt_delta = 0.95)
  )
}
h0 <- fit(value ~ 1 + (1 + familiar || participant) + (1 | word), shared)
h1 <- fit(
  value ~ familiar + (1 + familiar || participant) + (1 | word),
  c(shared, prior(normal(0, 0.6), class = b))
)

if (max(rhat(h0), rhat(h1), na.rm = TRUE) > 1.01) {
  writeLines('{"undefined": "the chains did not converge"}', paths[2])
  quit(save = "no")
}

set.seed(1)
evidence <- function(model) bridge_sampler(model, silent = TRUE)$logml
writeLines(sprintf('{"ln_bf10": %.12g}', evidence(h1) - evidence(h0)), paths[2])
