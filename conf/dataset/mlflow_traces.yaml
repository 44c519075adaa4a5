# MLflow's own traces, by session. Tags and metadata are fields; feedback's names are outcomes.
defaults:
  - /traces_settings@_here_
  - /shared/files@_here_
  - _self_

_target_: dialexp.readers.MlflowTraces
path: mlruns # the store's folder, database file or URI
experiment: null # its name, if several have traces; of two without a system field, the first is the baseline
