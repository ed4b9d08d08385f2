"""Sums over every voxel's window, for one tile.

The tile and its margin are held as one flat array, so a step in any direction is a slice and every operation runs
over contiguous memory. Planes of that kind, such as one for each grey level, are laid end to end. A window is
indexed by its lowest corner.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import product
from math import prod
from operator import mul
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ..image.grid import Box, Shape, box_shape
from ..image.volume import Floats

Counts = NDArray[np.unsignedinteger[Any]]
Levels = NDArray[np.uint8]
Reals = NDArray[np.floating[Any]]  # float32 in a map, float64 for a whole lesion
Step = tuple[int, ...]
Maps = Iterator[tuple[str, Floats]]

IN_PLACE = (0, 0, 0)


class Windows:
    """The windows of the voxels in `box`. What lies beyond the image, like NaN, is missing and counts nowhere."""

    def __init__(self, image: Floats, box: Box, extent: Shape, levels: int, grey_range: tuple[float, float]) -> None:
        self.shape, self.extent, self.levels = box_shape(box), extent, levels
        self._grey_range = grey_range
        wanted = [(span.start - width // 2, span.stop + width // 2) for span, width in zip(box, extent, strict=True)]
        values = np.full([stop - start for start, stop in wanted], np.nan, np.float32)
        part = image[tuple(slice(max(0, start), stop) for start, stop in wanted)]
        values[
            tuple(
                slice(max(0, -start), max(0, -start) + size)
                for (start, _), size in zip(wanted, part.shape, strict=True)
            )
        ] = part
        self.size, self.strides = values.size, tuple(stride // values.itemsize for stride in values.strides)
        self.present = np.isfinite(values).ravel()
        self.has_gaps = np.count_nonzero(self.present) < part.size
        self.values = np.where(self.present, values.ravel(), np.float32(0))
        self.corners = self.size - self.offset(width - 1 for width in extent)
        self.centre = self.offset(width // 2 for width in extent)
        steps = product(*((-1, 0, 1) if width > 1 else (0,) for width in extent))
        self.directions = [step for step in steps if step > IN_PLACE]

    def offset(self, step: Iterable[int]) -> int:
        return int(sum(map(mul, step, self.strides)))

    @cached_property
    def grey(self) -> Levels:
        """Levels counted from 0; a missing voxel has the level `levels`."""
        low, high = self._grey_range
        scaled = (self.values.astype(np.float64) - low) * (self.levels / (high - low) if high > low else 0)
        return np.where(self.present, scaled.clip(0, self.levels - 1).astype(np.uint8), np.uint8(self.levels))

    @cached_property
    def voxels(self) -> Counts:
        """How many each window holds."""
        return self.total({IN_PLACE: self.present.view(np.uint8)})

    def level_spans(self) -> tuple[Levels, Levels]:
        """For each voxel in turn, its window's lowest level and how many levels that window spans."""
        lowest, highest = self.grey, self.grey * self.present
        for width, stride in zip(self.extent, self.strides, strict=True):
            lowest, highest = _sliding(np.minimum, lowest, width, stride), _sliding(np.maximum, highest, width, stride)
        lowest = np.minimum(lowest, highest)  # for windows without a voxel
        return self.per_voxel(lowest).flatten(), self.per_voxel(highest - lowest + 1).flatten()

    def members(self, plane: NDArray[Any]) -> NDArray[Any]:
        """A view indexed (slice, row and column within the window, window)."""
        return as_strided(plane, (*self.extent, self.corners), [step * plane.itemsize for step in (*self.strides, 1)])

    def ends(self, planes: NDArray[Any], step: Step) -> tuple[NDArray[Any], NDArray[Any]]:
        """The voxels at the two ends of `step`, indexed by the lowest corner of the box that it spans."""
        reach, first = self.offset(map(abs, step)), self.offset(count < 0 for count in step)
        return planes[first : len(planes) - reach + first], planes[reach - first : len(planes) - first]

    def total(self, seeds: Mapping[Step, Counts]) -> Counts:
        """Count in every window what the planes mark: things that span their step, at the corner of its box."""
        rooms = [_room(self.extent, step) for step in seeds]
        dtype = np.min_scalar_type(sum(map(prod, rooms)))
        sums = _merged(zip(rooms, seeds.values(), strict=True))
        for stride in self.strides:
            sums = _merged(
                (room[1:], _sliding(np.add, planes.astype(dtype, copy=False), room[0], stride))
                for room, planes in sums.items()
            )
        return sums[()]

    def per_voxel(self, plane: NDArray[Any]) -> NDArray[Any]:
        """The values of the box's own windows, in its shape."""
        return as_strided(plane, self.shape, [stride * plane.itemsize for stride in self.strides])


def one_hot(codes: NDArray[Any], wanted: NDArray[Any]) -> NDArray[np.uint8]:
    """A row for each wanted code, with ones where it occurs."""
    return np.asarray(codes == wanted[:, np.newaxis]).view(np.uint8)


@cache
def _room(extent: Shape, step: Step) -> Shape:
    """The places within a window for the corner of something that spans `step`."""
    return tuple(width - abs(count) for width, count in zip(extent, step, strict=True))


def _merged(planes_by_room: Iterable[tuple[Shape, Counts]]) -> dict[Shape, Counts]:
    sums: dict[Shape, Counts] = {}
    for room, planes in planes_by_room:
        sums[room] = sums[room][: len(planes)] + planes[: len(sums[room])] if room in sums else planes
    return sums


def _sliding(combine: np.ufunc, planes: NDArray[Any], count: int, stride: int) -> NDArray[Any]:
    """Combine `count` neighbours by doubling, in about log2(count) operations."""
    if count == 1:
        return planes
    half = _sliding(combine, planes, count // 2, stride)
    shift = count // 2 * stride
    total: NDArray[Any] = combine(half[:-shift], half[shift:])
    if count % 2:
        total = total[:-stride]
        combine(total, planes[2 * shift :], out=total)
    return total
