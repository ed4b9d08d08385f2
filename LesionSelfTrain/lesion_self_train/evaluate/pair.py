"""A result and its reference on one grid."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from ..errors import InputError
from ..image.grid import ROUNDING, Grid, transformed
from ..image.inputs import mask_of
from ..image.resample import labels_on
from ..image.volume import Image, Mask, Volume
from ..limits import MOST_CROP_VALUES

TRUE, FALSE, MISSED = 1, 2, 3


@dataclass(frozen=True, eq=False)
class Pair:
    """Both masks are empty outside `inside`, the voxels that count."""

    found: Mask
    truth: Mask
    inside: Mask
    grid: Grid

    @classmethod
    def of(cls, result: Image, truth: Image, roi: Image | None = None) -> Pair:
        """On the result's voxels, over the extent of both images or only over the roi."""
        grid = _extended(Volume.of(result).grid, Volume.of(truth).grid)
        if roi is not None:
            mask = mask_of(roi, "box")
            grid = grid.cropped(grid.box_around(mask.grid)) if mask else grid
            if mask is None or 0 in grid.shape:
                raise InputError("The box is empty or lies outside the masks; put it around the lesion.")
        if prod(grid.shape) > MOST_CROP_VALUES:
            raise InputError("The result and the truth span too many voxels; check that they are of one scan.")
        inside = np.ones(grid.shape, bool) if roi is None else _on(grid, roi, "box")
        return cls(_on(grid, result, "result") & inside, _on(grid, truth, "truth") & inside, inside, grid)

    def overlay(self) -> Volume:
        """Labels: TRUE where both mark lesion, FALSE where only the result does, MISSED where only the truth does."""
        labels = np.array([0, FALSE, MISSED, TRUE], np.uint8)
        return Volume(labels[self.found.view(np.uint8) + 2 * self.truth.view(np.uint8)], self.grid)


def overlay(result: Image, truth: Image, roi: Image | None = None) -> Volume:
    """The true (1), false (2) and missed (3) voxels."""
    return Pair.of(result, truth, roi).overlay()


def _on(grid: Grid, image: Image, name: str) -> Mask:
    mask = mask_of(image, name)
    return labels_on(grid, mask) if mask else np.zeros(grid.shape, bool)


def _extended(grid: Grid, other: Grid) -> Grid:
    """`grid`, continued until it covers the centres of the other's voxels."""
    corners = transformed(other.indices_in(grid), list(product(*((0, size - 1) for size in other.shape))))
    start = np.minimum(0, np.floor(corners.min(axis=0) + 0.5 + ROUNDING))
    stop = np.maximum(grid.shape, np.ceil(corners.max(axis=0) + 0.5 - ROUNDING))
    return grid.cropped(tuple(slice(int(first), int(last)) for first, last in zip(start, stop, strict=True)))
