"""Classifiers and self-training."""
