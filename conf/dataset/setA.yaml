# Simulated calls. The new recogniser mishears less, which helps.
defaults:
  - setB
  - _self_

change: recogniser
