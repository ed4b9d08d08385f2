"""A large region on a coarser grid, so that a method's cost has a bound."""

from dataclasses import replace

import numpy as np

from ..grid import Grid, Shape
from ..volume import Mask
from .marks import Marks
from .region import Region
from .scales import coarse_shape, resized

WORKING_VOXELS = 400_000
"""The grid of a method that asks for no other."""


def coarse_region(region: Region, voxels: int = WORKING_VOXELS) -> Region:
    """The region itself if it has at most `voxels` voxels."""
    if region.inside.size <= voxels:
        return region

    def shrink() -> Region:
        shape = coarse_shape(region.grid, voxels)
        channels, inside = resized(region.channels, shape), resized(region.inside, shape) > 0
        return replace(region, grid=_stretched(region.grid, shape), channels=channels, inside=inside, _kept={})

    # The copy shares its features with every method that works on this grid, but not their settings.
    return replace(region.kept(("coarse", voxels), shrink), settings=region.settings)


def coarse_marks(marks: Marks, shape: Shape) -> Marks:
    """A voxel takes the stroke that covers more of it, however thin."""
    if marks.lesion.shape == shape:
        return marks
    lesion, background = resized(marks.lesion, shape), resized(marks.background, shape)
    return Marks(lesion > background, background > lesion, coarse_mask(marks.excluded, shape))


def coarse_mask(mask: Mask, shape: Shape) -> Mask:
    return resized(mask, shape) >= 0.5


def _stretched(grid: Grid, shape: Shape) -> Grid:
    steps = np.divide(grid.shape, shape)
    to_fine = np.diag([*steps, 1])
    to_fine[:3, 3] = (steps - 1) / 2
    return Grid(shape, grid.to_world @ to_fine)
