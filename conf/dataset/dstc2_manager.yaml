# Real calls: one dialogue manager against another. Like the paper's Set B.
defaults:
  - dstc
  - _self_

baseline: S0A1
alternate: S2A1
