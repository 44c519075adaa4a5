# The rows of the paper's Table 2 only.
defaults:
  - all
  - _self_

paper_only: true
