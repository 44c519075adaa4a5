# Codex's sessions, such as ~/.codex/sessions. They have no outcome: name or define one.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Codex
