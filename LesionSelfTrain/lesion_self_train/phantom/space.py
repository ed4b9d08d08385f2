"""The phantom's grid, and the shapes and random fields that are drawn on it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..image.grid import Box, Grid, clipped_box
from ..image.volume import Floats

Point = NDArray[np.float64]
"""Millimetres in the grid's order: to the head, to the back, to the patient's left."""

_ORIGIN = np.array([-47.0, -160.0, -159.375])
GRID = Grid(
    (48, 232, 256),
    np.array([[0, 0, 1.25, _ORIGIN[2]], [0, 1.25, 0, _ORIGIN[1]], [2.0, 0, 0, _ORIGIN[0]], [0, 0, 0, 1]]),
)


def coordinates(box: Box = GRID.box) -> list[Floats]:
    """The voxels' positions, as three arrays that broadcast."""
    steps = zip(np.ogrid[box], _ORIGIN, GRID.spacing, strict=True)
    return [(origin + index * spacing).astype(np.float32) for index, origin, spacing in steps]


def index_of(points: Point) -> Point:
    return np.asarray((points - _ORIGIN) / GRID.spacing)


def position_of(indices: NDArray[np.intp]) -> Point:
    return np.asarray(_ORIGIN + indices * GRID.spacing)


def box_around(centre: Point, reach: ArrayLike) -> Box:
    return clipped_box(index_of(centre - np.asarray(reach)), index_of(centre + np.asarray(reach)) + 2, GRID)


def ellipsoid(centre: ArrayLike, radii: ArrayLike, box: Box = GRID.box) -> Floats:
    """The squared distance from the centre, in radii: under 1 inside."""
    z, y, x = (
        ((axis - middle) / radius) ** 2
        for axis, middle, radius in zip(coordinates(box), *np.array([centre, radii], np.float32), strict=True)
    )
    return np.asarray(z + y + x)


def random_field(random: np.random.Generator, grain: ArrayLike, box: Box = GRID.box) -> Floats:
    """Smooth noise of unit variance, whose blobs are about `grain` mm wide along each axis."""
    kernels = []
    for axis, width in zip(coordinates(box), np.broadcast_to(grain, 3).tolist(), strict=True):
        knots = np.arange(axis.min() - width, axis.max() + 1.5 * width, width / 2, dtype=np.float32)
        kernel = np.exp(-(((axis.reshape(-1, 1) - knots) / (width / 2)).clip(-6, 6) ** 2))
        kernels.append(kernel / np.linalg.norm(kernel, axis=1, keepdims=True))
    field = random.standard_normal([kernel.shape[1] for kernel in kernels], np.float32)
    for kernel in kernels:
        field = np.tensordot(field, kernel, (0, 1))
    return field


def soft_step(depth: NDArray[np.floating], width: float) -> Floats:
    """How much of a voxel lies inside a surface, from its centre's depth under it."""
    return np.asarray(np.clip(0.5 + depth / width, 0, 1), np.float32)
