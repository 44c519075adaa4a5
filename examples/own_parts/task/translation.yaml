defaults: [transcription, _self_]
ignore_case: false
measures:
  bleu: { _target_: bleu.Bleu }
