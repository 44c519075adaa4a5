# Compare many systems on one control task: dialexp --config-name campaign task=retrieval task.gold=qrels ...
defaults:
  - campaign_settings
  - shared/runs@_global_
  - _self_
  - task: transcription
  # These seven serve task=dialogue only.
  - dataset: setB
  - features: all
  - judge: none
  - selector: jedi
  - lambdas: relative
  - cv: stratified
  - significance: none
  - tracking: mlflow
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0 # of the phases, the baseline and the checks of coherence
alpha: 0.05 # the level of tests; intervals cover 1 - alpha
policy: null # how findings are chosen: agent or plain; null takes agent if the logs hold tool calls or replies
step: score # or release (what participants get), validate (check submissions, also without a key), or publish (the keys)
phase: all # the items to score: all, training, dry_run or test
splits: # each phase's share of the items
  training: 0.6
  dry_run: 0.2
  test: 0.2
  scored: 0.5 # the hidden share of the dry run and of the test that is scored
deadline: null # submissions after this moment are scored, and marked late
received: null # when each came, as {name: moment}; else its file's time counts
timezone: UTC # of moments that name no zone
anonymous: null # the participants who appear under a number
sealed: false # with step=release: encrypt the dry run's and the test's files, each under a password of its own
released: null # the folder of step=release, which fixes the phases and the hidden share
earlier: null # an earlier campaign's folder, for the impact phase
upstream: null # the folder of a scored campaign on the stage before this one, with the same items
usage: null # the folder of a campaign in which users rated the same systems
usable: null # the lowest usable rating, or {criterion: rating}; null is the middle of the scale
breakdown: null # fields of the items to break the scores down by; null takes `language` if there is one
capacities: null # {name: {measure, worst, best, marks, weight}}; null makes each measure one
marks: null # the lowest rating for each mark; null is {good: 0.8, fair: 0.5, poor: 0}
summary: null # of the ratings: minimum, arithmetic or harmonic
coherence:
  tries: 5 # of each kind of damage and of random response
  low: 0.3 # a response without skill should rate no higher than this
report:
  transcripts: true # false leaves transcript text out of the explanations of task=dialogue
