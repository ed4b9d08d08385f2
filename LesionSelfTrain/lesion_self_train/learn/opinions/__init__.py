"""Second opinions: what a voxel must also satisfy before self-training trusts the classifier on it."""
