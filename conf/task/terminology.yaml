# A term per line, or tables with an id and its terms.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Templates
measures:
  term_f1: { _target_: dialexp.campaign.SpanMeasure, kind: f1, called: term }
  term_precision: { _target_: dialexp.campaign.SpanMeasure, kind: precision, called: term }
  term_recall: { _target_: dialexp.campaign.SpanMeasure, kind: recall, called: term }
