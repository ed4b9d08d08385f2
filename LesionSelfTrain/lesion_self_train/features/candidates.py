"""Otsu's candidate masses, and their texture and shape."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage as ndi

from ..learn.opinions.otsu import otsu_thresholds
from ..prepare.region import Region
from ..prepare.scales import blurred
from ..volume import Floats, Mask
from .table import TextureTable

SHAPE_FEATURES = 6
_SMOOTHING = 0.015  # of the region's width
_SMALLEST = 0.005  # of the region
_PER_THRESHOLD = 3


def candidates(region: Region) -> list[Mask]:
    """The largest parts on both sides of the first channel's thresholds for two, three and four classes."""
    values = blurred(region.channels[0], _SMOOTHING * np.array(region.grid.shape)).clip(0, 1)
    thresholds = sorted({each for classes in (2, 3, 4) for each in otsu_thresholds(values[region.inside], classes)})
    sides = [side & region.inside for each in thresholds for side in (values >= each, values < each)]
    return [part for side in sides for part in _largest_parts(side)]


def described(region: Region, masks: Sequence[Mask], texture: Sequence[str]) -> Floats:
    """A row for each candidate: its mean texture in every channel, then its shape."""
    rows = TextureTable(region, texture).rows(np.arange(region.inside.size))
    return np.array([[*rows[mask.ravel()].mean(axis=0), *_shape(region, mask)] for mask in masks], np.float32)


def _largest_parts(side: Mask) -> Iterator[Mask]:
    numbers, _ = ndi.label(side)
    sizes = np.bincount(numbers[side])
    for number in np.argsort(-sizes, kind="stable")[:_PER_THRESHOLD]:
        if sizes[number] >= _SMALLEST * side.size:
            yield ndi.binary_fill_holes((numbers == number).squeeze()).reshape(side.shape)


def _shape(region: Region, mask: Mask) -> list[float]:
    """Size, compactness, extent, elongation, contact with the box, and the step in intensity across the outline."""
    axes = np.flatnonzero(np.array(mask.shape) > 1)
    flat, values = mask.squeeze(), region.channels[0].squeeze()
    outline, around = flat & ~ndi.binary_erosion(flat), ndi.binary_dilation(flat) & ~flat
    indices = np.argwhere(flat)
    spreads = np.linalg.svd((indices - indices.mean(axis=0)) * region.grid.spacing[axes], compute_uv=False)
    return [
        len(indices) / flat.size,
        len(indices) ** (1 - 1 / len(axes)) / outline.sum(),
        len(indices) / np.prod(np.ptp(indices, axis=0) + 1),
        (spreads.min() + 1) / (spreads.max() + 1),
        region.rim(image_edge=True).squeeze()[outline].mean(),
        values[outline].mean() - values[around].mean() if around.any() else 0,
    ]
