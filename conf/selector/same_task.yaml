# Each task's own features: a benchmark, not an answer to which differences matter.
defaults:
  - /part_settings@_here_
  - _self_

_target_: dialexp.selection.SameTask
