"""The longest distance between two points of a mask's surface."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from ..image.grid import Grid
from ..image.volume import Mask

Points = NDArray[np.float64]

_FEW_POINTS = 200  # comparing all their pairs is quicker than finding their hull


def outer_faces(mask: Mask, axis: int) -> Points:
    """The middles of the first and the last voxel face on each line along an axis, as indices.

    Over all axes, these hold every corner of the convex hull of the mask's marching-cubes mesh.
    """
    lines = np.nonzero(mask.any(axis=axis))
    first = mask.argmax(axis=axis)[lines] - 0.5
    last = mask.shape[axis] - 0.5 - np.flip(mask, axis).argmax(axis=axis)[lines]
    return np.concatenate([np.stack([*lines[:axis], ends, *lines[axis:]], axis=1) for ends in (first, last)])


def diameter(indices: Points, grid: Grid) -> float:
    """In the grid's units. It joins two corners of the points' convex hull."""
    if len(indices) > _FEW_POINTS:
        spanned = indices[:, np.ptp(indices, axis=0) > 0]
        indices = indices[ConvexHull(spanned, qhull_options="QJ").vertices]
    return float(pdist(grid.world_points(indices)).max())
