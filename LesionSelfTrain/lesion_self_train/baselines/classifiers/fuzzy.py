"""Fuzzy clusters and fuzzy connectedness."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi
from skimage.morphology import reconstruction
from sklearn.metrics import euclidean_distances

from ...image.volume import Floats, Mask

_MOST_STEPS = 100
_SETTLED = 1e-3


def fuzzy_centres(rows: Floats, centres: Floats) -> Floats:
    """Bezdek's fuzzy c-means with the usual exponent 2, from these first centres."""
    for _ in range(_MOST_STEPS):
        weights = np.square(memberships(rows, centres))
        before, centres = centres, np.asarray(weights.T @ rows / weights.sum(axis=0)[:, np.newaxis], np.float32)
        if np.abs(centres - before).max() < _SETTLED:
            break
    return centres


def memberships(rows: Floats, centres: Floats) -> NDArray[np.floating]:
    """Indexed (row, cluster); each row's add up to 1."""
    nearness = 1 / (euclidean_distances(rows, centres, squared=True) + 1e-6)
    return np.asarray(nearness / nearness.sum(axis=1, keepdims=True))


def connectedness(affinity: Floats, seeds: Mask) -> Floats:
    """For each voxel, the strength of its best path to a seed; a path is as strong as its weakest voxel."""
    ceiling = np.where(seeds, np.float32(1), affinity)
    return np.asarray(reconstruction(seeds * ceiling, ceiling, footprint=ndi.generate_binary_structure(3, 1)))
