"""Tell strokes from finished outlines, where one segmentation holds both."""

import numpy as np
from scipy import ndimage as ndi

from .grid import Grid
from .resample import labels_on
from .volume import Volume

_SOLID = 2  # voxels that can be taken off every side


def is_outline(segment: Volume, lesion_seeds: Volume | None = None) -> bool:
    """Whether a segment that is not named as strokes is an earlier result or an organ. Both volumes are masks.

    Strokes are thin, so a solid segment is an outline. So is one that covers most of the lesion's strokes, or that
    they were cut out of: on a single slice, where a brush is solid too, only that tells.
    """
    mask, seeds = segment.trimmed(), lesion_seeds and lesion_seeds.trimmed()
    if mask is None:
        return False
    if ndi.binary_erosion(mask.array, iterations=_SOLID).any():
        return True
    if seeds is None:
        return False
    margins = [(int(size > 1),) * 2 for size in mask.grid.shape]
    if not np.allclose(mask.grid.to_world[:3, :3], seeds.grid.to_world[:3, :3]):
        margins = [(1, 1)] * 3
    painted = np.pad(seeds.array != 0, margins)
    to_world = seeds.grid.to_world.copy()
    to_world[:3, 3] = seeds.grid.world_points([-before for before, _ in margins])
    covered = labels_on(Grid(painted.shape, to_world), mask) != 0
    beside = covered[ndi.binary_dilation(painted) & ~painted]
    broad = ndi.binary_erosion(np.atleast_1d(mask.array.squeeze()), iterations=_SOLID).any()
    return bool(covered[painted].mean() > 0.5 or (broad and 2 * beside.sum() > beside.size))
