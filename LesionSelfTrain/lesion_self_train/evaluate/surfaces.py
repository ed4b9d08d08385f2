"""How far two outlines lie from each other."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi
from scipy.spatial import KDTree

from ..image.grid import Grid, bounding_box
from ..image.volume import Mask

_SLACK = 1e-6  # mm; a neighbour at exactly the tolerance counts, whatever the rounding


def surface_agreement(found: Mask, truth: Mask, grid: Grid, tolerance: float) -> tuple[float, float]:
    """The 95th-percentile Hausdorff distance in mm, and the surface Dice (Nikolov et al., JMIR 23, 2021).

    With d the distances from one surface's voxels to the other surface, the first is the larger of the two 95th
    percentiles of d, and the second is the share of all voxels with d ≤ tolerance.

    If only one mask is empty, the distance is the grid's diagonal: the worst that it could be.
    """
    first, second = _surface(found, grid), _surface(truth, grid)
    if not len(first) and not len(second):
        return 0.0, 1.0
    if not len(first) or not len(second):
        return float(np.linalg.norm(np.subtract(grid.shape, 1) * grid.spacing)), 0.0
    distances = [KDTree(target).query(source)[0] for source, target in ((first, second), (second, first))]
    hausdorff = max(np.percentile(one_way, 95) for one_way in distances)
    return float(hausdorff), float(np.mean(np.concatenate(distances) <= tolerance + _SLACK))


def _surface(mask: Mask, grid: Grid) -> NDArray[np.float64]:
    """The positions of the voxels that share a face with the outside. A single slice has only an outline."""
    box = bounding_box(mask)
    if box is None:
        return np.empty((0, 3))
    faces = ndi.generate_binary_structure(3, 1)[tuple(slice(1, 2) if size == 1 else slice(3) for size in mask.shape)]
    return grid.cropped(box).world_points(np.argwhere(mask[box] & ~ndi.binary_erosion(mask[box], faces)))
