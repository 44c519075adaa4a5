# Tests that hold their level: a permutation test of the whole procedure, or a corrected t-test.
defaults:
  - /calibrated_settings@calibrated
  - _self_

calibrated:
  _target_: dialexp.selection.CalibratedTests
  permutations: 199
  max_dialogues: 500 # above this, the corrected t-test stands in for the permutation test
  max_values: 30000 # likewise, in the table of features
