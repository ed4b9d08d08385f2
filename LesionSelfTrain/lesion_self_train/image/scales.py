"""Shrink, enlarge and blur the last three axes of an array.

Each is one small matrix product an axis, which on grids of this size is several times quicker than a filter.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage as ndi

from .grid import Grid, Shape, bounding_box
from .volume import Floats


def coarse_shape(grid: Grid, voxels: float) -> Shape:
    """About `voxels` voxels over the same space, as near to cubes as they get without refining an axis."""
    shape, spacing = np.array(grid.shape, float), grid.spacing
    for axes in (np.argsort(spacing)[:count] for count in (3, 2, 1)):
        axes = axes[shape[axes] > 1]
        room = voxels / np.delete(shape, axes).prod()
        side = ((shape * spacing)[axes].prod() / room) ** (1 / max(1, len(axes)))
        if (side >= spacing[axes]).all():
            shape[axes] *= spacing[axes] / side
            break
    return tuple(max(1, round(size)) for size in shape)


def resized(values: NDArray[Any], shape: Shape) -> Floats:
    """Average where an axis shrinks, and interpolate linearly where it grows."""
    if values.dtype == bool and values.ndim == 3:  # strokes fill little of a mask, and the rest adds nothing
        box = bounding_box(values) or (slice(1),) * 3
        spans = zip(values.shape, shape, box, strict=True)
        return _along_axes(values[box], [_resizing(old, new)[:, span] for old, new, span in spans])
    sizes = zip(values.shape[-3:], shape, strict=True)
    return _along_axes(values, [None if old == new else _resizing(old, new) for old, new in sizes])


def blurred(values: NDArray[Any], sigma: ArrayLike) -> Floats:
    """A Gaussian blur; `sigma` is in voxels, for all axes or for each."""
    sizes = zip(values.shape[-3:], np.broadcast_to(sigma, 3).round(2).tolist(), strict=True)
    return _along_axes(values, [_blurring(size, width) if size > 1 and width > 0.25 else None for size, width in sizes])


def _along_axes(values: NDArray[Any], matrices: Iterable[Floats | None]) -> Floats:
    slices, rows, columns = matrices
    result = np.ascontiguousarray(values, np.float32)
    if slices is not None:
        result = (slices @ result.reshape(*result.shape[:-2], -1)).reshape(*result.shape[:-3], -1, *result.shape[-2:])
    if rows is not None:
        result = rows @ result
    if columns is not None:
        result = (result.reshape(-1, result.shape[-1]) @ columns.T).reshape(*result.shape[:-1], -1)
    return result


@lru_cache(256)
def _resizing(old: int, new: int) -> Floats:
    centres = (np.arange(new)[:, np.newaxis] + 0.5) * old / new - 0.5
    weights = np.clip((max(1, old / new) + 1) / 2 - np.abs(centres - np.arange(old)), 0, 1)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@lru_cache(256)
def _blurring(size: int, sigma: float) -> Floats:
    return np.asarray(ndi.gaussian_filter1d(np.eye(size, dtype=np.float32), sigma, axis=0, mode="reflect"))
