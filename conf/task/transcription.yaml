# sclite's trn files, or tables of ids and texts. Without a key, a simulated example runs.
defaults:
  - /transcription_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Transcription
ignore_case: true
null_word: "@" # stands for no word in the key
measures:
  wer: { _target_: dialexp.campaign.ErrorRate, unit: token }
  cer: { _target_: dialexp.campaign.ErrorRate, unit: character }
