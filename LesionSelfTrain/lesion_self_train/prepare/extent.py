"""Choose the region when the user has placed no box."""

import numpy as np

from ..grid import Box, Grid, bounding_box, box_corners, box_shape, clipped_box
from ..volume import Mask

_FEWEST_VOXELS = 6  # of margin
_LESION_MARGIN = 0.5
_CLEARANCE = 0.08  # of the region's width: a lesion closer to a wall than this may go on behind it


def first_extent(lesion_strokes: Box, all_strokes: Box, grid: Grid) -> Box:
    """Room around the strokes for a lesion that is as deep as they are wide."""
    width = (box_shape(lesion_strokes) * grid.spacing).max()
    context = (box_shape(all_strokes) * grid.spacing).max()
    reach = max(width, min(context / 2, 3 * width))
    start, stop = box_corners(lesion_strokes)
    middle = (start + stop) / 2
    half = np.maximum(reach / grid.spacing, (stop - start) / 2 + _FEWEST_VOXELS)
    return _on_lattice(middle - half, middle + half, grid)


def grown_extent(box: Box, lesion: Mask, grid: Grid) -> Box:
    """Move back each wall that the lesion comes near. `lesion` fills `box`."""
    found = bounding_box(lesion)
    if found is None:
        return box
    start, stop = box_corners(box)
    first, last = box_corners(found)
    clearance = np.maximum(2, _CLEARANCE * (stop - start))
    step = np.ceil(np.maximum(_FEWEST_VOXELS, _LESION_MARGIN * (stop - start)))
    return clipped_box(start - step * (first < clearance), stop + step * (stop - start - last < clearance), grid)


def _on_lattice(start: np.ndarray, stop: np.ndarray, grid: Grid) -> Box:
    """Round outwards, so that one more stroke mostly leaves the region, and its features, as they were."""
    step = 2 ** np.floor(np.log2(np.maximum(1, (stop - start) / 6)))
    return clipped_box(np.floor(start / step) * step, np.ceil(stop / step) * step, grid)
