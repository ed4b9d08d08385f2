"""Where a cohort's files and results lie. No image is read here, so Slicer and the command line share it."""
