# A line per summary, or tables of ids and texts. task.gold may list several files of references.
defaults:
  - /summarisation_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Summarisation
stem: false # true stems English words, as ROUGE's -m does
any_script: null # true counts words of any script, false only a to z as ROUGE does; null goes by the references
measures:
  rouge_l: { _target_: dialexp.campaign.Rouge, kind: rougeL }
  rouge_1: { _target_: dialexp.campaign.Rouge, kind: rouge1 }
  rouge_2: { _target_: dialexp.campaign.Rouge, kind: rouge2 }
