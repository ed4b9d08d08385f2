"""A large crop on a coarser grid, so that a method's cost has a bound."""

from dataclasses import replace

import numpy as np

from ..cache import Cache
from ..image.grid import Grid, Shape
from ..image.scales import coarse_shape, resized
from ..image.volume import Mask
from .crop import Crop
from .seeds import Seeds

WORKING_VOXELS = 400_000
"""The grid of a method that asks for no other."""


def coarse_crop(crop: Crop, voxels: int = WORKING_VOXELS) -> Crop:
    """The crop itself if it has at most `voxels` voxels."""
    return crop if crop.inside.size <= voxels else resized_crop(crop, coarse_shape(crop.grid, voxels))


def resized_crop(crop: Crop, shape: Shape) -> Crop:
    if shape == crop.grid.shape:
        return crop

    def shrink() -> Crop:
        channels, inside = resized(crop.channels, shape), resized(crop.inside, shape) > 0
        return replace(crop, grid=_stretched(crop.grid, shape), channels=channels, inside=inside, cache=Cache())

    # The copy shares its features with every method that works on this grid, but not their settings.
    return replace(crop.cache.get(("resized", shape), shrink), settings=crop.settings)


def coarse_seeds(seeds: Seeds, shape: Shape) -> Seeds:
    """A voxel takes the stroke that covers more of it, however thin."""
    if seeds.lesion.shape == shape:
        return seeds
    lesion, background = resized(seeds.lesion, shape), resized(seeds.background, shape)
    return Seeds(lesion > background, background > lesion, coarse_mask(seeds.excluded, shape))


def coarse_mask(mask: Mask, shape: Shape) -> Mask:
    return resized(mask, shape) >= 0.5


def _stretched(grid: Grid, shape: Shape) -> Grid:
    steps = np.divide(grid.shape, shape)
    to_fine = np.diag([*steps, 1])
    to_fine[:3, 3] = (steps - 1) / 2
    return Grid(shape, grid.to_world @ to_fine)
