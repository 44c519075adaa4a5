# GenAI or OpenInference spans from OTLP, Jaeger, Phoenix or an SDK. The system is service.version; evaluations' names are outcomes.
defaults:
  - /file_settings@_here_
  - /shared/files@_here_
  - _self_

_target_: dialexp.readers.Otel
