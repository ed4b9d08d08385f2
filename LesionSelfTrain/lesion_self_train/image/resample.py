"""Bring volumes onto one grid by their physical position."""

from collections.abc import Iterable
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import ndimage as ndi

from .grid import ROUNDING, Grid, box_shape, transformed, widened
from .volume import Floats, Volume

_AXIAL = Grid((1, 1, 1), np.eye(4)[:, [2, 1, 0, 3]])
_ORDERS = np.array([*permutations(range(3))])  # trying all six saves importing scipy.optimize at every start
_THICK = 1.2  # slices this many times further apart than pixels are taken for the acquired ones


def in_standard_order(volume: Volume) -> Volume:
    """Order the axes by anatomy, the acquired slices first, so that no result depends on how a file stores them."""
    volume = _turned_like(volume, _AXIAL)
    thickness = np.where(np.equal(volume.grid.shape, 1), np.inf, volume.grid.spacing)
    across = int(thickness.argmax()) if thickness.max() > _THICK * thickness[0] else 0
    return volume.reoriented((across, *(axis for axis in range(3) if axis != across)), (False,) * 3)


def values_on(grid: Grid, volume: Volume, outside: float = np.nan) -> Floats:
    """Interpolate a scalar volume linearly."""
    return _resampled(grid, volume, np.full(grid.shape, outside, np.float32), order=1)


def labels_on(grid: Grid, volume: Volume, outside: int = 0) -> NDArray[Any]:
    """Take each voxel's nearest label."""
    return blocks_on(grid, [volume], volume.array.dtype, outside)


def as_shares(mask: Volume) -> Volume:
    """A mask that `values_on` can interpolate: ones, within a border of zeros."""
    wider = mask.grid.cropped(tuple(slice(-1, size + 1) for size in mask.grid.shape))
    return Volume(np.pad(mask.array, 1).astype(np.float32), wider)


def blocks_on(grid: Grid, blocks: Iterable[Volume], dtype: DTypeLike, outside: int = 0) -> NDArray[Any]:
    """Put volumes that do not overlap together on one grid, by the nearest voxel."""
    output = np.full(grid.shape, outside, dtype) if outside else np.zeros(grid.shape, dtype)  # zeros cost nothing
    for block in blocks:
        _resampled(grid, block, output, order=0)
    return output


def seeds_on(grid: Grid, strokes: Volume) -> NDArray[Any]:
    """Like `labels_on`, but a stroke that passes between the grid's voxel centres is kept too."""
    labels = labels_on(grid, strokes)
    if not _coincide(_turned_like(strokes, grid).grid, grid):
        painted = np.argwhere(strokes.array)
        landed = np.rint(transformed(strokes.grid.indices_in(grid), painted)).astype(int)
        inside = ((landed >= 0) & (landed < grid.shape)).all(axis=1)
        target, source = tuple(landed[inside].T), tuple(painted[inside].T)
        labels[target] = np.where(labels[target] == 0, strokes.array[source], labels[target])
    return labels


def _resampled(grid: Grid, volume: Volume, output: NDArray[Any], order: int) -> NDArray[Any]:
    volume = _turned_like(volume, grid)
    target = grid.box_around(volume.grid)
    if 0 in box_shape(target):
        return output
    part = grid.cropped(target)
    source = volume.grid.box_around(part)
    if _coincide(volume.grid, grid):
        output[target] = volume.array[source]
    elif 0 not in box_shape(source):
        volume = volume.cropped(widened(source, 1, volume.grid))
        matrix = part.indices_in(volume.grid)
        covered = ndi.affine_transform(
            np.ones(volume.grid.shape, bool), matrix, 0, part.shape, None, 0, "grid-constant"
        )
        values = ndi.affine_transform(volume.array.astype(output.dtype), matrix, 0, part.shape, None, order, "nearest")
        np.copyto(output[target], values, where=covered)
    return output


def _turned_like(volume: Volume, grid: Grid) -> Volume:
    if np.array_equal(volume.grid.to_world[:3, :3], grid.to_world[:3, :3]):
        return volume
    matrix = grid.indices_in(volume.grid)[:3, :3] * volume.grid.spacing[:, np.newaxis] / grid.spacing
    axes = _ORDERS[np.abs(matrix)[_ORDERS, range(3)].sum(axis=1).argmax()]
    return volume.reoriented(tuple(axes), tuple(matrix[axes, range(3)] < 0))


def _coincide(first: Grid, second: Grid) -> bool:
    """Whether the grids differ by a whole number of voxels only."""
    matrix = first.indices_in(second)
    drift = np.abs(matrix[:3, :3] - np.eye(3)) @ first.shape + np.abs(matrix[:3, 3] - np.rint(matrix[:3, 3]))
    return bool(drift.max() < ROUNDING)
