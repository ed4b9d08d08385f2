"""Read images, strokes, boxes and cohorts as users have them, and write results. Slicer does not need this."""
