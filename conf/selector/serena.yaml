# Features chosen for one task predict the other, in both directions.
defaults:
  - /part_settings@_here_
  - _self_

_target_: dialexp.selection.Serena
