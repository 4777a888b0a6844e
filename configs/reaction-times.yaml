# Is the flanker effect larger under high load? Reaction times, cleaned as a preregistration
# would say. The files under data/ are simulated.
study: flanker
title: The flanker effect under load
folder: data/flanker

data:
  files: "*.csv"
  participant: participant
  trials: 24
  require:                       # who fails is excluded, with this name as the reason
    accuracy above 75%: "mean(correct) > 0.75"
  keep: {correct: 1, rt: {above: 150}}
  value: rt
  condition: [flankers, load]    # makes the cells congruent_low, incongruent_high, ...
  trim: {mad: 2.5, within: participant}

analysis:
  test: one-sample
  score: "(incongruent_high - congruent_high) - (incongruent_low - congruent_low)"
  against: 0
  alternative: greater
  prior: {family: cauchy, scale: medium}

stopping:
  boundaries: {h0: 1/6, h1: 6}
  min_n: 20
  step: 2
  max_n: 80
