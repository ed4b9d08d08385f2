"""Count and measure lesions."""
