# After Csibra et al. (2016), Developmental Psychology 52, 521-536.
# Their Eq. 2: under H1 the effect varies between experiments, in either direction.
# With these values H0 is out of reach before n = 98, and if the true SD is 0.3 rather than 0.2,
# 16% of studies with no effect stop for H1. Try `seqmon plan` before you adopt it.
# The files under data/ are simulated.
study: csibra-variable
title: Looking times, variable effect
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
  prior: {family: csibra-variable, effect_sd: 0.2, sd_h1: 0.3, sd_h0: 0.2}

stopping:
  boundaries: {h0: -1, h1: 1, scale: lbf}  # log10 BF10: tenfold evidence either way
  cells: [expected-first, unexpected-first]  # looks use equal numbers from each
  min_n: 8
  step: 8
  max_n: 40

# notify:                        # any apprise URL; ${...} comes from the environment
#   - {name: pi, url: "${PI_MAIL}"}
#   - {name: testers, url: "${LAB_CHAT}", blind: true}
