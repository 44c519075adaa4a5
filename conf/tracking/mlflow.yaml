# Log each run to MLflow.
defaults:
  - /tracking_settings@_here_
  - _self_

enabled: true
uri: null # a server, a database or a folder; null is mlruns/ in the working folder
experiment: dialexp
upload_explorer: false # true sends transcripts to a server: explore.html, and the examples in report.html and results.json
