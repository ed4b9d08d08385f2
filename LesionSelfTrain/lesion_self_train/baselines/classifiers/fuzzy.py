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
    """Fuzzy c-means with exponent 2 (Bezdek, 1981), from these first centres: cₖ = Σᵢ uᵢₖ² xᵢ / Σᵢ uᵢₖ²."""
    for _ in range(_MOST_STEPS):
        weights = np.square(memberships(rows, centres))
        before, centres = centres, np.asarray(weights.T @ rows / weights.sum(axis=0)[:, np.newaxis], np.float32)
        if np.abs(centres - before).max() < _SETTLED:
            break
    return centres


def memberships(rows: Floats, centres: Floats) -> NDArray[np.floating]:
    """uᵢₖ = dᵢₖ⁻² / Σⱼ dᵢⱼ⁻², where dᵢₖ is the distance from row i to centre k."""
    nearness = 1 / (euclidean_distances(rows, centres, squared=True) + 1e-6)
    return np.asarray(nearness / nearness.sum(axis=1, keepdims=True))


def connectedness(affinity: Floats, seeds: Mask) -> Floats:
    """For each voxel, the maximum over its paths to a seed of the least affinity on the path.

    Fuzzy connectedness (Udupa and Samarasekera, 1996), computed as a morphological reconstruction.
    """
    ceiling = np.where(seeds, np.float32(1), affinity)
    return np.asarray(reconstruction(seeds * ceiling, ceiling, footprint=ndi.generate_binary_structure(3, 1)))
