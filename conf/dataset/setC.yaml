# Simulated calls. Nothing changes: a control.
defaults:
  - setB
  - _self_

change: nothing
size: 84
