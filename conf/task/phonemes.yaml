# Transcription into phonemes, with spaces between them.
defaults:
  - transcription
  - _self_

ignore_case: false
null_word: null # @ is a vowel in SAMPA
measures:
  wer: null
  cer: null
  per: { _target_: dialexp.campaign.ErrorRate, unit: token, called: phoneme }
