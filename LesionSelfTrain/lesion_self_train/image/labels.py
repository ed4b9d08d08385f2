"""What the values of a stroke image mean. Further tissue classes count on from 3."""

UNLABELLED = 0
LESION = 1
BACKGROUND = 2
