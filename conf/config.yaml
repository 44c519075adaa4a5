# Compare two systems. Any key can be changed on the command line: dataset=setA cv.folds=10
defaults:
  - comparison_settings
  - shared/runs@_global_
  - _self_
  - dataset: setB
  - features: all
  - judge: none
  - selector: jedi
  - lambdas: relative
  - cv: stratified
  - significance: all
  - tracking: mlflow
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0 # of the folds, samples, permutations and simulated data
alpha: 0.05 # the level of tests, and the false discovery rate; intervals cover 1 - alpha
policy: null # how findings are chosen: agent or plain; null takes agent if the logs hold tool calls or replies
gate: null # exit with 3 if an outcome is significantly worse by more than this; 0.02 is 2 points
resume: false # in a sweep, reuse the jobs that an earlier one finished on the same data, settings and code
report:
  transcripts: true # false leaves all transcript text, single words too, out of files and MLflow
  figures: false # true also writes figures for a paper as SVG and PDF, and tables as LaTeX
