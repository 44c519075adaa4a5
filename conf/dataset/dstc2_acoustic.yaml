# Real calls: the degraded acoustic model against the full one. Like the paper's Set A.
defaults:
  - dstc
  - _self_

baseline: [S1A0, S2A0]
alternate: [S1A1, S2A1]
