# After Csibra et al. (2016), Developmental Psychology 52, 521-536.
# Their Eq. 1: H1 is one effect of known size and direction.
# The files under data/ are simulated.
study: csibra-fixed
title: Looking times, fixed effect
folder: data/looking-times

data:
  files: "*.csv"
  participant: infant
  value: looking_time            # seconds
  transform: log10               # both models are of base-10 log looking times
  condition: outcome
  cell: order                    # the counterbalancing cell
  trials: 2

analysis:
  test: paired
  contrast: [unexpected, expected]
  prior: {family: csibra-fixed, mean: 0.2, sd: 0.3}  # 0.2 is looking 1.58 times as long

stopping:
  boundaries: {h0: -1, h1: 1, scale: lbf}  # log10 BF10: tenfold evidence either way
  cells: [expected-first, unexpected-first]  # looks use equal numbers from each
  min_n: 8
  step: 8
  max_n: 40

# notify:                        # any apprise URL; ${...} comes from the environment
#   - {name: pi, url: "${PI_MAIL}"}
#   - {name: testers, url: "${LAB_CHAT}", blind: true}
