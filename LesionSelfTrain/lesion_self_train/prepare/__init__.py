"""Turn images, strokes and a box into the region that a method works on."""
