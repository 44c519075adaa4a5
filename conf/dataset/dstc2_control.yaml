# Real calls: one system's first half in time against its second. Like the paper's Set C.
defaults:
  - dstc
  - _self_

where: { system: S1A0 }
split_at: median
