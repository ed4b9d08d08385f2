"""Choose the features that matter."""
