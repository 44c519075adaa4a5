"""A result into MLflow, which is imported as late as possible."""
