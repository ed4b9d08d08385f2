"""Classifiers, self-training and second opinions."""
