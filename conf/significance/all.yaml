# Every test of accuracy.
defaults:
  - paper
