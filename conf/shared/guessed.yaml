# For formats that find the version and the outcome by themselves.
defaults:
  - files@_here_
  - _self_

system: null # the field that names the version; null takes the paths, or else the one field that seems so
outcome: null # a field or a list of them; null takes the format's score, or the one field with a usual name
