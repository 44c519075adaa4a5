"""One version alone: what goes with its failures. This is `dialexp explain`."""
