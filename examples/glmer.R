# A logistic mixed model for seqmon, which applies the study file's prior to the estimate.
# seqmon runs: Rscript glmer.R IN.csv OUT.json
paths <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(paths[1], colClasses = c(participant = "character"), encoding = "UTF-8")

# Centred, so that the coefficient is the difference in log odds between the two conditions.
trials$familiar <- ifelse(trials$speaker == "familiar", 0.5, -0.5)

if (length(unique(trials$value)) < 2) {
  writeLines('{"undefined": "every answer is the same"}', paths[2])
  quit(save = "no")
}

model <- lme4::glmer(
  value ~ familiar + (1 + familiar || participant) + (1 | word),
  data = trials, family = binomial, control = lme4::glmerControl(optimizer = "bobyqa")
)

# A failed fit must never decide a study. A variance estimated as zero is not a failure.
if (model@optinfo$conv$opt != 0 || any(model@optinfo$conv$lme4$code < 0)) {
  writeLines('{"undefined": "the model did not converge"}', paths[2])
  quit(save = "no")
}

estimate <- lme4::fixef(model)[["familiar"]]
se <- sqrt(diag(as.matrix(vcov(model))))[["familiar"]]
writeLines(sprintf('{"estimate": %.12g, "se": %.12g}', estimate, se), paths[2])
