# Everything that the logs give.
defaults:
  - /feature_settings@_here_
  - _self_

_target_: dialexp.features.FeatureSet
families: null # those to use, such as [tool_messages, grounding]; null takes all
paper_only: false
early_only: false
window: 5 # the first turns, which are also the ones that count per state
min_dialogues: 3 # a word, tool or category needs this many dialogues in the training fold
define: {} # features of your own, such as {sorry: {reply: "sorry|apolog"}}; see docs/own-features.md
propose: 0 # how many behaviours the judge may propose
