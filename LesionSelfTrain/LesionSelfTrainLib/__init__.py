"""The Slicer side of LesionSelfTrain: `gui` shows what `scene` decides and the engine computes."""
