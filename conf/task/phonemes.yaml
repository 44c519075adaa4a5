# Transcription into phonemes, with spaces between them.
defaults:
  - transcription
  - _self_

ignore_case: false
measures:
  wer: null
  cer: null
  per: { _target_: dialexp.campaign.ErrorRate, unit: token }
