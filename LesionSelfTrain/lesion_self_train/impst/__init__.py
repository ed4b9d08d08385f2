"""IMPST self-training, and the default method built on it."""
