"""Lists of messages, in any of the dialects in `dialects/`."""
