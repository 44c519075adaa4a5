# Log each run to MLflow.
defaults:
  - /tracking_settings@_here_
  - _self_

enabled: true
uri: null # a server, a database or a folder; null is mlruns/ in the working folder
experiment: dialexp
upload_explorer: false # explore.html holds whole transcripts, so it goes to a server only if this is true
