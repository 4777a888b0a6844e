# The question of glmer.yaml, two-sided and decided by brms, whose priors are in the script.
# Each look compiles and samples two models, which takes minutes. The data are simulated.
#   seqmon run examples/brms.yaml --once --allow-scripts --state /tmp/example
study: brms-example
folder: data

data:
  files: words.csv
  participant: child
  value: correct
  trials: 16

analysis:
  test: script
  script: brms.R
  columns: [speaker, word]

stopping:
  boundaries: {h0: 1/6, h1: 6}
  min_n: 20
  step: 10
  max_n: 40
