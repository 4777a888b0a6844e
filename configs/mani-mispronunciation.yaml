# After Mani et al. (2021), Developmental Science 24, e13097.
# Do children look more at a picture when its name is pronounced correctly?
# The files under data/ are simulated.
study: mani-mispronunciation
title: Sensitivity to mispronunciations
folder: data/mispronunciation

data:
  files: "*.csv"
  participant: child
  keep: {track_loss: {max: 0.8}} # drop trials with over 80% track loss
  value: target_proportion       # target / (target + distractor), 360-2000 ms after word onset
  range: [0, 1]                  # a percentage entered by mistake is held
  condition: pronunciation
  trials: 4                      # rows of a finished child

analysis:
  test: paired
  contrast: [correct, mispronounced]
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
