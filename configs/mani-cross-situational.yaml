# After Mani et al. (2021), Developmental Science 24, e13097.
# Do infants learn words from ambiguous scenes? Time on the target against the distractor.
# The files under data/ are simulated.
study: mani-cross-situational
title: Cross-situational word learning
folder: data/cross-situational

data:
  files: "*.csv"
  participant: child
  keep: {track_loss: {max: 0.8}}
  value: [target_ms, distractor_ms]  # a wide sheet: the column names are the conditions
  trials: 3                      # rows of a finished child
  min_trials: 2                  # children with fewer usable trials are excluded

analysis:
  test: paired
  contrast: [target_ms, distractor_ms]
  alternative: two-sided
  prior: {family: cauchy, scale: medium}  # on the standardised effect; medium is 0.707

stopping:
  boundaries: {h0: 1/5, h1: 5}   # BF10
  min_n: 20                      # the first look
  step: 1                        # then after every child
  max_n: none                    # test until a boundary is crossed

# notify:                        # any apprise URL; ${...} comes from the environment
#   - {name: pi, url: "${PI_MAIL}"}
#   - {name: testers, url: "${LAB_CHAT}", blind: true}
