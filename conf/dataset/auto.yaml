# Any format, recognised from how the logs begin. `dialexp compare OLD NEW` uses this.
defaults:
  - /auto_settings@_here_
  - /shared/guessed@_here_
  - /shared/messages@_here_
  - /shared/turns@_here_
  - _self_

_target_: dialexp.readers.Auto
experiment: null # of MLflow's traces
