# Log each run to MLflow.
defaults:
  - /tracking_settings@_here_
  - _self_

enabled: true
uri: null # a server, a database or a folder; null is mlruns/ in the working folder
experiment: dialexp
