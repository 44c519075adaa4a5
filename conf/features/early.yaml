# Only what is known within the first turns, and so is less likely to follow from the outcome.
defaults:
  - all
  - _self_

early_only: true
