# ATIF trajectories, such as a job's folder from Harbor, with their rewards.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Atif
