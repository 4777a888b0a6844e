# After a study of distributional vowel learning by Spanish learners of Dutch, which had 60
# listeners in each group and compared four priors. The sequential rule is an example.
# The files under data/ are simulated.
study: vowel-learning
title: Distributional learning of a Dutch vowel contrast
folder: data/vowels

data:
  files: "*.csv"
  participant: listener
  value: [pre, post]             # percent correct, one row a listener
  range: [0, 100]
  group: training
  trials: 1                      # a listener counts once their row is filled in

analysis:                        # gain (post minus pre), compared between the groups
  - name: cauchy
    test: two-sample
    contrast: [post, pre]
    groups: [bimodal, unimodal]
    alternative: two-sided
    prior: {family: cauchy, scale: medium}
  - name: normal
    test: two-sample
    contrast: [post, pre]
    groups: [bimodal, unimodal]
    alternative: two-sided
    prior: {family: normal, scale: 1}
  - name: uniform
    test: two-sample
    contrast: [post, pre]
    groups: [bimodal, unimodal]
    prior: {family: uniform, lower: 0, upper: 1}
  - name: point
    test: two-sample
    contrast: [post, pre]
    groups: [bimodal, unimodal]
    prior: {family: point, location: 0.5}

stopping:
  decide: {all: [cauchy]}        # name another to let it decide; the rest are reported
  boundaries: {h0: 1/5, h1: 5}
  unit: per-group
  min_n: 20
  step: 10
  max_n: 60

# notify:                        # any apprise URL; ${...} comes from the environment
#   - {name: pi, url: "${PI_MAIL}"}
#   - {name: testers, url: "${LAB_CHAT}", blind: true}
