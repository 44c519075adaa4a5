# Langfuse's traces, observations and scores, from its API, its UI or a blob export.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Langfuse
