# After Mani et al. (2021), Developmental Science 24, e13097.
# Two groups of children, compared on their looking at the novel object.
# The files under data/ are simulated.
study: mani-mutual-exclusivity
title: Mutual exclusivity
folder: data/mutual-exclusivity

data:
  files: "*.csv"
  participant: child
  value: novel_proportion
  range: [0, 1]
  condition: group               # in a two-sample test, the condition is the group
  trials: 2                      # rows of a finished child

analysis:
  test: two-sample
  contrast: [experimental, control]
  alternative: two-sided
  prior: {family: cauchy, scale: medium}  # on the standardised effect; medium is 0.707

stopping:
  boundaries: {h0: 1/5, h1: 5}
  unit: per-group                # the first look waits for 10 + 10 children
  min_n: 10
  step: 1
  max_n: none

# notify:                        # any apprise URL; ${...} comes from the environment
#   - {name: pi, url: "${PI_MAIL}"}
#   - {name: testers, url: "${LAB_CHAT}", blind: true}
