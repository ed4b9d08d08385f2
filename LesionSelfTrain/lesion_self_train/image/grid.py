"""Where voxels lie in the patient, and boxes of them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

Box = tuple[slice, ...]
Shape = tuple[int, ...]

ROUNDING = 1e-2
"""Grids whose voxels lie within this fraction of a voxel of each other are the same grid."""

_SMALL_BOX = 2_000_000  # voxels: not worth splitting

TOUCHING = np.ones((3, 3, 3), bool)
"""Voxels that share a face, an edge or a corner belong to one lesion."""


@dataclass(frozen=True, eq=False)
class Grid:
    """A shape in (slice, row, column) order, and the 4x4 matrix from such an index to LPS millimetres."""

    shape: Shape
    to_world: NDArray[np.float64]

    @cached_property
    def spacing(self) -> NDArray[np.float64]:
        return np.asarray(np.linalg.norm(self.to_world[:3, :3], axis=0))

    @cached_property
    def _from_world(self) -> NDArray[np.float64]:
        return np.linalg.inv(self.to_world).astype(np.float64)

    @property
    def voxel_volume(self) -> float:
        return abs(float(np.linalg.det(self.to_world)))

    @property
    def box(self) -> Box:
        return tuple(slice(0, size) for size in self.shape)

    def pixel_steps(self, shape: Shape) -> NDArray[np.float64]:
        """The voxel size of `shape` over the same space, in this grid's pixels."""
        return np.asarray(self.spacing * self.shape / shape / self.spacing[1:].mean())

    def world_points(self, indices: ArrayLike) -> NDArray[np.float64]:
        return transformed(self.to_world, indices)

    def indices_in(self, other: Grid) -> NDArray[np.float64]:
        """The matrix from this grid's indices to the other's."""
        return other._from_world @ self.to_world

    def cropped(self, box: Box) -> Grid:
        to_world = self.to_world.copy()
        to_world[:3, 3] = self.world_points([span.start for span in box])
        return Grid(box_shape(box), to_world)

    def box_around(self, other: Grid) -> Box:
        """The voxels of this grid that the other one covers. The box is empty if they do not meet."""
        matrix, half = other.indices_in(self), np.array(other.shape) / 2
        middle, reach = transformed(matrix, half - 0.5) + 0.5, np.abs(matrix[:3, :3]) @ half - ROUNDING
        return clipped_box(np.floor(middle - reach), np.ceil(middle + reach), self)


def transformed(matrix: NDArray[np.float64], points: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(points, dtype=np.float64) @ matrix[:3, :3].T + matrix[:3, 3]


def box_shape(box: Box) -> Shape:
    return tuple(span.stop - span.start for span in box)


def dimensions(shape: Shape) -> int:
    """How many axes have more than one voxel; at least 1."""
    return max(1, sum(size > 1 for size in shape))


def box_corners(box: Box) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first index inside the box, and the first one past it."""
    return np.array([span.start for span in box]), np.array([span.stop for span in box])


def clipped_box(start: ArrayLike, stop: ArrayLike, grid: Grid) -> Box:
    first, last = np.minimum(np.maximum(np.array([start, stop]), 0), grid.shape).astype(int).tolist()
    return tuple(map(slice, first, last))


def widened(box: Box, margin: ArrayLike, grid: Grid) -> Box:
    start, stop = box_corners(box)
    return clipped_box(start - np.asarray(margin), stop + np.asarray(margin), grid)


def within(inner: Box, outer: Box) -> Box:
    """`inner`, counted from the corner of `outer`."""
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True))


def union(boxes: Iterable[Box]) -> Box:
    return tuple(slice(min(s.start for s in spans), max(s.stop for s in spans)) for spans in zip(*boxes, strict=True))


def intersection(first: Box, second: Box) -> Box:
    return tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(first, second, strict=True))


def overlap(first: Box, second: Box) -> bool:
    return min(box_shape(intersection(first, second))) > 0


def contains(outer: Box, inner: Box) -> bool:
    return intersection(outer, inner) == inner


def merged(boxes: Iterable[Box], grid: Grid) -> list[Box]:
    """The fewest unions of the boxes that neither overlap nor touch each other."""
    apart: list[Box] = []
    for box in boxes:
        while near := [other for other in apart if overlap(widened(box, 1, grid), other)]:
            box, apart = union([box, *near]), [other for other in apart if other not in near]
        apart.append(box)
    return apart


def occupied_boxes(array: NDArray[np.generic]) -> list[Box]:
    """The bounding box of the non-zero voxels. A large one is split along its empty planes, so no component is cut."""
    box = bounding_box(array)
    if box is None:
        return []
    for axis in range(3 * (prod(box_shape(box)) > _SMALL_BOX)):
        planes = np.flatnonzero(array[box].any(axis=tuple(other for other in range(3) if other != axis)))
        runs = np.split(planes + box[axis].start, np.flatnonzero(np.diff(planes) > 1) + 1)
        if len(runs) > 1:
            slabs = [(*box[:axis], slice(int(run[0]), int(run[-1]) + 1), *box[axis + 1 :]) for run in runs]
            return [_shifted(inner, slab) for slab in slabs for inner in occupied_boxes(array[slab])]
    return [box]


def _shifted(inner: Box, outer: Box) -> Box:
    return tuple(slice(a.start + b.start, a.stop + b.start) for a, b in zip(inner, outer, strict=True))


def bounding_box(array: NDArray[np.generic]) -> Box | None:
    """The smallest box around the non-zero voxels. Each axis searches only what the one before left."""
    box: list[slice] = []
    while len(box) < 3:
        occupied = np.flatnonzero(array.any(axis=tuple(range(1, array.ndim))))
        if not occupied.size:
            return None
        box.append(slice(int(occupied[0]), int(occupied[-1]) + 1))
        array = np.asarray(array[box[-1]].any(axis=0))
    return tuple(box)
