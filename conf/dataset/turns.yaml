# A row per utterance, in the same file types as `table`.
defaults:
  - /turns_settings@_here_
  - /shared/files@_here_
  - /shared/turns@_here_
  - _self_

_target_: dialexp.readers.Turns
