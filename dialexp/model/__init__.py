"""The types that every layer shares: corpus, contrast, feature, notice and result."""
