# A line per trial: the model, the test, and target or nontarget; in a response, a score.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Detection
measures:
  eer: { _target_: dialexp.campaign.EqualErrorRate }
  min_dcf: { _target_: dialexp.campaign.DetectionCost, prior: 0.01, miss: 1, false_alarm: 1 }
