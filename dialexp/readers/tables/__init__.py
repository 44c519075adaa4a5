"""Tables with a row per dialogue, or a row per utterance."""
