"""All that knows Hydra: from arguments to a checked config, and from a config to a finished run."""
