"""Rows of plain intensities: a voxel's own, or those of the patch around it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..crop.crop import Crop
from ..image.scales import blurred
from ..image.volume import Floats

PATCH = 9
_DENOISING = 0.6  # of the finest spacing


def denoised_rows(crop: Crop) -> Floats:
    """Indexed (voxel, channel)."""
    spacing = crop.grid.spacing
    return blurred(crop.channels, _DENOISING * spacing.min() / spacing).reshape(len(crop.channels), -1).T


def patch_rows(crop: Crop, voxels: NDArray[np.intp]) -> Floats:
    """The square around each of these voxels in its slice, channel after channel."""
    padded = np.pad(crop.channels, [(0, 0), (0, 0), *[(PATCH // 2,) * 2] * 2], "edge")
    patches = np.moveaxis(sliding_window_view(padded, (PATCH, PATCH), axis=(2, 3)), 0, 3)
    return patches[np.unravel_index(voxels, crop.grid.shape)].reshape(len(voxels), -1)
