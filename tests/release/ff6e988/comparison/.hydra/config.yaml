seed: 0
alpha: 0.05
dataset:
  _target_: dialexp.readers.Chat
  system: system
  baseline: null
  alternate: null
  time: null
  split_at: null
  where: null
  outcome: solved
  success_labels: null
  failure_labels: null
  lower_is_better: null
  id: null
  task: null
  group: task
  segments: null
  missing: skip
  writes: null
  exclude: null
  sample: null
  seed: ${seed}
  timezone: UTC
  date_order: null
  decimal: null
  path:
  - old.jsonl
  - new.jsonl
  records: null
  include: null
  join: null
  join_id: null
  encoding: null
  sheet: null
  skip_broken: false
  messages: null
  role: null
  text: null
  user_labels: null
features:
  _target_: dialexp.features.FeatureSet
  families: null
  paper_only: false
  early_only: false
  window: 5
  min_dialogues: 3
selector:
  _target_: dialexp.selection.Jedi
  norm: 2.0
lambdas:
  _target_: dialexp.selection.RelativeGrid
  target_size: 5
  max_features: 15
  refit: 1.0
  steps: 3
  smallest: 0.4
cv:
  _target_: dialexp.selection.Folds
  folds: 2
  repeats: 1
significance:
  paper:
    _target_: dialexp.selection.PaperTests
  calibrated:
    _target_: dialexp.selection.CalibratedTests
    permutations: 199
    max_dialogues: 500
tracking:
  enabled: true
  uri: null
  experiment: dialexp
  upload_explorer: false
report:
  transcripts: true
  figures: false
gate: 0.02
resume: false
