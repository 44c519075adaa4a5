# A line per segment, or tables of ids and texts. task.gold may list several files of references.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Translation
measures:
  bleu: { _target_: dialexp.campaign.Bleu, tokenize: 13a, lowercase: false } # zh for Chinese; also intl, char, none
  chrf: { _target_: dialexp.campaign.Chrf, word_order: 0, lowercase: false } # word_order 2 is chrF++
