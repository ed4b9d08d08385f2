"""File names: their formats, how they compare, and which are safe to write."""
