# Lists of messages in JSON, JSON Lines or Parquet, in any provider's dialect.
defaults:
  - /chat_settings@_here_
  - /shared/files@_here_
  - /shared/messages@_here_
  - _self_

_target_: dialexp.readers.Chat
