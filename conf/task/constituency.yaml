# Trees in the Penn Treebank's brackets, scored by Parseval.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Constituency
measures:
  bracket_f1: { _target_: dialexp.campaign.SpanMeasure, kind: f1, called: bracket }
  bracket_precision: { _target_: dialexp.campaign.SpanMeasure, kind: precision, called: bracket }
  bracket_recall: { _target_: dialexp.campaign.SpanMeasure, kind: recall, called: bracket }
