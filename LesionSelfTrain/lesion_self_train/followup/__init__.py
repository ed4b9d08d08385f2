"""Follow lesions from an earlier exam to a later one."""
