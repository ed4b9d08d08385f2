"""The classifiers that the baselines use."""
