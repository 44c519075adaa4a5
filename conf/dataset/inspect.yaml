# Inspect AI's logs, as .eval or .json. Scorers' names are outcomes.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Inspect
