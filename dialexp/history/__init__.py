"""When it changed: many versions, or one long log."""
