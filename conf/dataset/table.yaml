# A row per dialogue, from CSV, TSV, Excel, Parquet, JSON or JSON Lines. Spare columns become features.
defaults:
  - /file_settings@_here_
  - /shared/files@_here_
  - _self_

_target_: dialexp.readers.Table
