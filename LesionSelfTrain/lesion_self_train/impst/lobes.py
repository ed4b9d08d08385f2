"""Part a lesion from a neighbour that looks the same, at the neck between them."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi

from ..crop.components import touching
from ..image.volume import Mask

_NECK = 0.95  # of the marked depth: a narrower place parts two lobes
_CORE = 0.6  # of a lobe's greatest depth: a stroke this deep means all of it


def marked_lobes(shape: Mask, background: Mask, lesion: Mask, spacing: NDArray[np.float64]) -> Mask:
    """The lobes of `shape` that have `background` seeds on their core, and no `lesion` seeds."""
    lobes = np.zeros_like(shape)
    if shape.all() or not (background & shape).any():
        return lobes
    depth = ndi.distance_transform_edt(shape, spacing)
    marked = depth[background].max()
    cores = depth >= _NECK * marked
    own = touching(cores, background)
    if marked < _CORE * depth[own].max() or (own & lesion).any() or not (cores & ~own).any():
        return lobes
    nearest = ndi.distance_transform_edt(~cores, spacing, return_distances=False, return_indices=True)
    lobes = shape & own[tuple(nearest)]
    kept = lesion if lesion.any() else shape
    return np.asarray(lobes & ~lesion & (lobes[kept].mean() < 0.5))
