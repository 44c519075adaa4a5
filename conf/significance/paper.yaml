# The paper's t-tests across λ. They reject far too often, and are marked `calibrated: false`.
defaults:
  - /part_settings@paper
  - _self_

paper:
  _target_: dialexp.selection.PaperTests
