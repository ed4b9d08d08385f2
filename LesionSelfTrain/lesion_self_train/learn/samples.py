"""Choose voxels to train on."""

import numpy as np
from numpy.typing import NDArray

from ..volume import Mask


def drawn(mask: Mask, most: int) -> NDArray[np.intp]:
    """Flat indices of up to `most` of the mask's voxels, the same on every run."""
    indices = np.flatnonzero(mask)
    if len(indices) <= most:
        return indices
    return np.sort(np.random.default_rng(0).choice(indices, most, replace=False, shuffle=False))
