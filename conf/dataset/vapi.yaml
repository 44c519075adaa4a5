# Vapi's calls.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Vapi
