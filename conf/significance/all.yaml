# Every test of accuracy.
defaults:
  - paper
  - calibrated
