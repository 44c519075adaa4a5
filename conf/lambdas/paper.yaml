# The paper's footnote 2. Suits about a hundred dialogues: with thousands, even 100 selects too many features.
defaults:
  - /fixed_grid_settings@_here_
  - /shared/models@_here_
  - _self_

_target_: dialexp.selection.FixedGrid
# A list, decoded from text so that a _target_ can replace it: Hydra merges no mapping into a list.
grid: ${oc.decode:"[100, 30, 25, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0.5, 0.25, 0.1]"}
