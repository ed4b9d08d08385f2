"""Describe each voxel by its surroundings."""
