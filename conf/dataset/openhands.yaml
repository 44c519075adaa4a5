# OpenHands' output.jsonl, or its events. A SWE-bench report in dataset.join gives the outcome.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Openhands
