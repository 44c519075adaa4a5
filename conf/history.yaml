# When did it change? dialexp --config-name history dataset=table dataset.path=calls.csv dataset.time=started
defaults:
  - history_settings
  - shared/runs@_global_
  - _self_
  - dataset: auto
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

seed: 0 # of the simulations behind a change's p-value, and of the comparisons
alpha: 0.05 # the chance of any false change, for each outcome
policy: null # how findings are chosen: agent or plain; null takes agent if the logs hold tool calls or replies
by: null # time or version; null takes the versions if the logs have several
order: null # of the versions: natural, paths or time; null goes by the paths, the times or the names
size: null # if a row sums up a day, the field with its number of dialogues, or none; null looks for one
events: null # a table of known events, with a date and a text
gate: null # exit with 3 if an outcome fell by more than this within the window; 0.02 is 2 points
window: null # the last days, or versions, that the gate watches; null is 7 days or 1 version
report:
  transcripts: true # false leaves all transcript text, single words too, out of files and MLflow
  figures: false # true also writes each comparison's figures for a paper
