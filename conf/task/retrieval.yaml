# TREC's qrels and runs. Any measure that trec_eval prints can be added by its name.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Retrieval
measures:
  map: { _target_: dialexp.campaign.TrecMeasure, name: map }
  precision: { _target_: dialexp.campaign.TrecMeasure, name: set_P }
  recall: { _target_: dialexp.campaign.TrecMeasure, name: set_recall }
  f_measure: { _target_: dialexp.campaign.TrecMeasure, name: set_F }
  p_at_10: { _target_: dialexp.campaign.TrecMeasure, name: P_10 }
  ndcg: { _target_: dialexp.campaign.TrecMeasure, name: ndcg }
