# Does length slow the reading of nonwords more than that of words? A mixed ANOVA on a wide sheet,
# with a row for each child. The files under data/ are simulated.
study: reading
title: Length and lexicality in reading aloud
folder: data/reading

data:
  files: "*.csv"
  participant: child
  trials: 1                      # a child counts once their row is filled in
  value: [word_short, word_long, nonword_short, nonword_long]
  condition: [lexicality, length]   # within children; the columns are named by their levels
  group: [age_group]                # between children

analysis:
  test: anova
  levels: {lexicality: [word, nonword], length: [short, long], age_group: [younger, older]}
  effect: "lexicality:length"
  slopes: true                   # children differ in each main effect, as JASP assumes
  prior: {family: jzs, fixed: 0.5, random: 1}

stopping:
  boundaries: {h0: 1/6, h1: 6}
  unit: per-group
  min_n: 10
  step: 5
  max_n: 40
