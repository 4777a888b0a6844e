# Can people tell old items from new ones? The score is d'. The files under data/ are simulated.
study: recognition
title: Recognition of unattended words
folder: data/recognition

data:
  files: "*.csv"
  participant: participant
  trials: 24
  value: {formula: "response == 'old'"}
  condition: item
  summary_transform: probit      # z of the rate of "old" responses, corrected as by Hautus (1995)

analysis:
  test: paired
  contrast: [old, new]           # z(hits) minus z(false alarms)
  alternative: greater
  prior: {family: cauchy, scale: medium}

stopping:
  boundaries: {h0: 1/6, h1: 6}
  min_n: 20
  step: 2
  max_n: 80
