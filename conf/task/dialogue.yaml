# The outcomes of any dataset, each system a participant: task=dialogue dataset=chat dataset.path=...
defaults:
  - /dialogue_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Dialogue
reference: null # the system against which JEDI explains the others; null is the first given, or the oldest by name
same_items: null # whether a group that a system lacks counts as failed; null says so for tasks, and not for callers
