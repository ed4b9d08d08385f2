"""Images as arrays on a grid: checking, resampling, scaling and aligning them."""
