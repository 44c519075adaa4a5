# OpenTelemetry GenAI spans in OTLP JSON. The system is service.version; evaluations' names are outcomes.
defaults:
  - /file_settings@_here_
  - /shared/files@_here_
  - _self_

_target_: dialexp.readers.Otel
