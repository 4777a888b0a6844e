# Do children recognise more words from a familiar speaker? Decided by lme4's glmer, with a
# half-normal prior on the log odds ratio (Dienes, 2014). The data are simulated.
#   seqmon run examples/glmer.yaml --once --allow-scripts --state /tmp/example
study: glmer-example
folder: data

data:
  files: words.csv
  participant: child
  value: correct
  trials: 16

analysis:
  test: script
  script: glmer.R
  columns: [speaker, word]
  alternative: greater
  # The scale is the effect that earlier work leads you to expect, in the estimate's units.
  prior: {family: normal, scale: 0.6, units: raw, likelihood: normal}

stopping:
  boundaries: {h0: 1/6, h1: 6}
  min_n: 20
  step: 10
  max_n: 40
