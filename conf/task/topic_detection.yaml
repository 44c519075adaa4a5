# A line per topic and story, with yes or no; or with a score, which is a yes above 0. The costs are TDT's.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Detection
measures:
  detection_cost: { _target_: dialexp.campaign.DetectionCost, prior: 0.02, miss: 1, false_alarm: 0.1, threshold: 0 }
  min_dcf: { _target_: dialexp.campaign.DetectionCost, prior: 0.02, miss: 1, false_alarm: 0.1 }
  eer: { _target_: dialexp.campaign.EqualErrorRate }
