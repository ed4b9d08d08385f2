"""Otsu's candidate masses, and their texture and shape."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage as ndi

from ..crop.crop import Crop
from ..features.matrix import TextureMatrix
from ..image.scales import blurred
from ..image.volume import Floats, Mask
from .otsu import otsu_thresholds

SHAPE_FEATURES = 6
_SMOOTHING = 0.015  # of the crop's width
_SMALLEST = 0.005  # of the crop
_PER_THRESHOLD = 3


def candidates(crop: Crop) -> list[Mask]:
    """The largest parts on both sides of the first channel's thresholds for two, three and four classes."""
    values = blurred(crop.channels[0], _SMOOTHING * np.array(crop.grid.shape)).clip(0, 1)
    thresholds = sorted({each for classes in (2, 3, 4) for each in otsu_thresholds(values[crop.inside], classes)})
    sides = [side & crop.inside for each in thresholds for side in (values >= each, values < each)]
    return [part for side in sides for part in _largest_parts(side)]


def described(crop: Crop, masks: Sequence[Mask], texture: Sequence[str]) -> Floats:
    """A row for each candidate: its mean texture in every channel, then its shape."""
    rows = TextureMatrix(crop, texture).rows(np.arange(crop.inside.size))
    return np.array([[*rows[mask.ravel()].mean(axis=0), *_shape(crop, mask)] for mask in masks], np.float32)


def _largest_parts(side: Mask) -> Iterator[Mask]:
    numbers, _ = ndi.label(side)
    sizes = np.bincount(numbers[side])
    for number in np.argsort(-sizes, kind="stable")[:_PER_THRESHOLD]:
        if sizes[number] >= _SMALLEST * side.size:
            yield ndi.binary_fill_holes((numbers == number).squeeze()).reshape(side.shape)


def _shape(crop: Crop, mask: Mask) -> list[float]:
    """Size, compactness, extent, elongation, contact with the rim, and the intensity step across the outline."""
    axes = np.flatnonzero(np.array(mask.shape) > 1)
    flat, values = mask.squeeze(), crop.channels[0].squeeze()
    outline, around = flat & ~ndi.binary_erosion(flat), ndi.binary_dilation(flat) & ~flat
    indices = np.argwhere(flat)
    spreads = np.linalg.svd((indices - indices.mean(axis=0)) * crop.grid.spacing[axes], compute_uv=False)
    return [
        len(indices) / flat.size,
        len(indices) ** (1 - 1 / len(axes)) / outline.sum(),
        len(indices) / np.prod(np.ptp(indices, axis=0) + 1),
        (spreads.min() + 1) / (spreads.max() + 1),
        crop.rim(image_edge=True).squeeze()[outline].mean(),
        values[outline].mean() - values[around].mean() if around.any() else 0,
    ]
