# CoNLL files, with the entities in the last column.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Coreference
measures:
  muc: { _target_: dialexp.campaign.CoreferenceMeasure, kind: muc }
  b_cubed: { _target_: dialexp.campaign.CoreferenceMeasure, kind: b_cubed }
  ceaf_m: { _target_: dialexp.campaign.CoreferenceMeasure, kind: ceaf_m }
  ceaf_e: { _target_: dialexp.campaign.CoreferenceMeasure, kind: ceaf_e }
