"""The paper's method and its comparisons, and the review's methods."""
