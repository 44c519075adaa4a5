# Tables with an id, a slot and a value, or records with an object of slots.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Templates
measures:
  slot_f1: { _target_: dialexp.campaign.SpanMeasure, kind: f1, called: slot }
  slot_precision: { _target_: dialexp.campaign.SpanMeasure, kind: precision, called: slot }
  slot_recall: { _target_: dialexp.campaign.SpanMeasure, kind: recall, called: slot }
