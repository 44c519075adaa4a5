# OpenAI or Anthropic messages in JSON or JSON Lines, also as tau-bench and tau2-bench wrap them.
defaults:
  - /file_settings@_here_
  - /shared/files@_here_
  - _self_

_target_: dialexp.readers.Chat
