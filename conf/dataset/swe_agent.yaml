# Trajectories of SWE-agent or mini-swe-agent. A SWE-bench report among them or in dataset.join gives the outcome.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.SweAgent
