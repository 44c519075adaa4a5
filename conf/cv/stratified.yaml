# Stratified by system and outcome. A group is never on both sides of a fold.
defaults:
  - /fold_settings@_here_
  - _self_

_target_: dialexp.selection.Folds
folds: 5 # fewer are used, with a warning, if a class is too rare
repeats: 1 # of the whole cross-validation, with new folds
