# Dependency parsing: CoNLL-U files with the same words as the key.
defaults:
  - /task_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Dependencies
measures:
  las: { _target_: dialexp.campaign.Attachment, labelled: true }
  uas: { _target_: dialexp.campaign.Attachment, labelled: false }
