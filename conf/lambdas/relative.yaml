# Geometric, down from the smallest λ that selects nothing. Suits any number of dialogues.
defaults:
  - /relative_grid_settings@_here_
  - /shared/models@_here_
  - _self_

_target_: dialexp.selection.RelativeGrid
steps: 50
smallest: 0.02 # the last λ, as a share of the first
