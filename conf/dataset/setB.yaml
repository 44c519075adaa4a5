# Simulated calls. The new architecture answers more slowly, which harms, and records louder, which does not.
defaults:
  - /simulated_settings@_here_
  - /shared/dataset@_here_
  - _self_

_target_: dialexp.readers.Simulated
change: architecture
size: 86 # calls, half on each side
