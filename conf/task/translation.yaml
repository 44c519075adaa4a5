# A line per segment, or tables of ids and texts. task.gold may list several files of references.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Translation
measures:
  bleu: { _target_: dialexp.campaign.Bleu, tokenize: null, lowercase: false } # null goes by each item's script; or 13a, zh, intl, char, none
  chrf: { _target_: dialexp.campaign.Chrf, word_order: 0, lowercase: false } # word_order 2 is chrF++
