"""The part of the images that a method works on, and the seeds on it."""
