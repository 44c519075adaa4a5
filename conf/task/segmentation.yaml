# A line per document, with its segments' lengths: 3 5 2.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Segmentation
measures:
  pk: { _target_: dialexp.campaign.WindowError, kind: pk, window: null } # null is half of the key's mean segment
  window_diff: { _target_: dialexp.campaign.WindowError, kind: window_diff, window: null }
