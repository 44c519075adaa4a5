# Tables of ids and labels: tags, lemmas, senses, predicted words.
defaults:
  - /labelling_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Labelling
separator: "|" # between several right labels, or those of an undecided response
annotations: null # several annotators' labels, from which the key is made
scale: null # the labels in order, for weighted agreement, unless they are numbers
measures:
  accuracy: { _target_: dialexp.campaign.Accuracy }
  decision: { _target_: dialexp.campaign.Decision }
  precision: { _target_: dialexp.campaign.Precision }
  cross_entropy: { _target_: dialexp.campaign.CrossEntropy }
