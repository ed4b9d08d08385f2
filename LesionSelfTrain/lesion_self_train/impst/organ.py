"""The organ that holds the marked lesions: the search looks only there, and tells the network about it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage as ndi

from ..image.grid import Grid
from ..image.scales import blurred, coarse_shape, resized
from ..image.volume import Floats, Indices, Mask
from ..network.inputs import CLUTTER_PERCENT, DEEPEST

_VOXELS = 150_000
_HOST = 0.7  # the greatest contrast, either way, of the host tissue
# Lengths are in pixels, which are about millimetres.
_BRIDGE = 2.5
_FOLD = 5
_BESIDE = 12
_PAIRED = 0.3  # host tissue this large beside the marked organ counts too, as the other lung does
_IN_SLICE = np.pad([ndi.generate_binary_structure(2, 1)], [(1, 1), (0, 0), (0, 0)])


@dataclass(frozen=True, eq=False)
class Organ:
    depth: Floats  # below its surface in pixels, negative outside; on a coarse grid
    clutter: float  # the contrast that its healthy tissue reaches, as a brain's cortex does

    @classmethod
    def around(cls, lesion: Mask, contrast: Floats, grid: Grid) -> Self:
        """The host tissue that joins the lesions by more than a thin bridge, and all that it wraps around."""
        shape = coarse_shape(grid, _VOXELS)
        steps = grid.pixel_steps(shape)
        marked = resized(lesion, shape) > 0
        host = blurred(resized(np.abs(contrast) < _HOST, shape), _BRIDGE / steps) > 0.7
        numbers, count = ndi.label(host)
        sizes = np.bincount(numbers[host], minlength=count + 1)
        beside = numbers[host & ndi.maximum_filter(marked, 2 * np.ceil(_BESIDE / steps).astype(int) + 1)]
        if len(beside):
            host &= (sizes >= _PAIRED * sizes[np.bincount(beside).argmax()])[numbers]
        inside = ndi.binary_fill_holes((blurred(host, _FOLD / steps) > 0.3) | marked, _IN_SLICE)
        if inside.all() or not len(beside):
            inside, depth = np.ones(shape, bool), np.full(shape, DEEPEST)
        else:
            depth = ndi.distance_transform_edt(inside, steps) - ndi.distance_transform_edt(~inside, steps)
        centres = np.ix_(*map(_centres, grid.shape, shape))
        return cls(depth.astype(np.float32), float(np.percentile(contrast[centres][inside], CLUTTER_PERCENT)))


def _centres(fine: int, coarse: int) -> Indices:
    return (2 * np.arange(coarse) + 1) * fine // (2 * coarse)
