# A line of links per pair of sentences: 0-0 is sure, and 1?2 possible.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.WordAlignment
measures:
  aer: { _target_: dialexp.campaign.AlignmentMeasure, kind: aer }
  precision: { _target_: dialexp.campaign.AlignmentMeasure, kind: precision }
  recall: { _target_: dialexp.campaign.AlignmentMeasure, kind: recall }
