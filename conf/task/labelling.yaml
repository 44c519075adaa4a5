# Tables of ids and labels: tags, lemmas, senses, predicted words.
defaults:
  - /labelling_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Labelling
separator: "|" # between several right labels, or those of an undecided response; null if labels hold it
annotations: null # several annotators' labels, from which the key is made
annotators: null # their names, if the annotations have other columns too
scale: null # the labels in order, for weighted agreement, unless they are numbers
measures:
  accuracy: { _target_: dialexp.campaign.Accuracy }
  decision: { _target_: dialexp.campaign.Decision }
  precision: { _target_: dialexp.campaign.Precision }
  cross_entropy: { _target_: dialexp.campaign.CrossEntropy }
