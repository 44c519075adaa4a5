# What goes with one version's failures? dialexp explain LOG
defaults:
  - explain_settings
  - shared/runs@_global_
  - _self_
  - dataset: auto
  - features: all
  - judge: none
  - tracking: mlflow
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0 # of the folds and samples
alpha: 0.05 # the false discovery rate of the patterns; intervals cover 1 - alpha
policy: null # agent or plain; agent names counts and lengths last. null takes it if the logs hold tool calls or replies
max_patterns: 5 # for each outcome
report:
  transcripts: true # false leaves all transcript text, single words too, out of files and MLflow
