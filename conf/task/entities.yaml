# Named entities and other spans: CoNLL columns with the tag last, or tables of BIO tags.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Entities
measures:
  entity_f1: { _target_: dialexp.campaign.SpanMeasure, kind: f1 }
  entity_precision: { _target_: dialexp.campaign.SpanMeasure, kind: precision }
  entity_recall: { _target_: dialexp.campaign.SpanMeasure, kind: recall }
