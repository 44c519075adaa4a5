# No features: always the more common class.
defaults:
  - /part_settings@_here_
  - _self_

_target_: dialexp.selection.Majority
