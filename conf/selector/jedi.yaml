# One set of features for telling the systems apart and predicting the outcomes.
defaults:
  - /joint_settings@_here_
  - _self_

_target_: dialexp.selection.Jedi
norm: 2 # across a feature's tasks: 2 or inf
