# Write files only.
defaults:
  - mlflow
  - _self_

enabled: false
