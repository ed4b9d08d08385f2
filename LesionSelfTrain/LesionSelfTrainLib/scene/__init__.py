"""Everything that touches MRML, and nothing that needs Qt. It is handed its scene, so it also runs on slicer-core."""
