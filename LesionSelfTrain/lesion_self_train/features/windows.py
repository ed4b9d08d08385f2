"""Sums over every voxel's window, for one tile.

The tile and its margin are held as one flat array, so a step in any direction is a slice and every operation runs
over contiguous memory.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ..grid import Box, Shape, box_shape
from ..volume import Floats

Counts = NDArray[np.unsignedinteger[Any]]
Step = tuple[int, ...]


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
        self.strides = tuple(stride // values.itemsize for stride in values.strides)
        self.present = np.isfinite(values).ravel()
        self.values = np.where(self.present, values.ravel(), np.float32(0))
        self.length = values.size - self.offset([width - 1 for width in extent])
        self.centre = self.offset([width // 2 for width in extent])
        steps = product(*((-1, 0, 1) if width > 1 else (0,) for width in extent))
        self.directions = [step for step in steps if step > (0, 0, 0)]

    def offset(self, step: Step | list[int]) -> int:
        return sum(count * stride for count, stride in zip(step, self.strides, strict=True))

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        """Levels counted from 0; a missing voxel has the level `levels`."""
        low, high = self._grey_range
        scaled = (self.values.astype(np.float64) - low) * (self.levels / (high - low) if high > low else 0)
        return np.where(self.present, scaled.clip(0, self.levels - 1).astype(np.uint8), np.uint8(self.levels))

    @cached_property
    def at_level(self) -> NDArray[np.uint8]:
        """One plane of zeros and ones for each grey level."""
        return one_hot(self.grey, self.levels)

    @cached_property
    def histogram(self) -> Counts:
        return self.total({self.extent: self.at_level}, [(0, 0, 0)])

    def ends(self, flat: NDArray[Any], step: Step) -> tuple[NDArray[Any], NDArray[Any]]:
        """The voxels at the two ends of `step`, indexed by the lowest corner of the box that it spans."""
        length = flat.shape[-1] - self.offset([abs(count) for count in step])
        first, second = (self.offset([max(0, sign * count) for count in step]) for sign in (-1, 1))
        return flat[..., first : first + length], flat[..., second : second + length]

    def room_for(self, step: Step) -> Shape:
        """The places within a window for the corner of something that spans `step`."""
        return tuple(width - abs(count) for width, count in zip(self.extent, step, strict=True))

    def total(self, planes_by_room: Mapping[Shape, Counts], steps: Sequence[Step]) -> Counts:
        """Count, in every window, what the planes mark: things that span `steps`, stacked by their `room_for`."""
        dtype = np.min_scalar_type(sum(prod(self.room_for(step)) for step in steps))
        sums = {room: planes.astype(dtype, copy=False) for room, planes in planes_by_room.items()}
        for axis in range(3):
            merged: dict[Shape, Counts] = {}
            for room, planes in sums.items():
                add_to(merged, room[1:], _sliding_sum(planes, room[0], self.strides[axis]))
            sums = merged
        return self.per_voxel(sums[()])

    def per_voxel(self, flat: NDArray[Any]) -> NDArray[Any]:
        """Drop the positions in the margin from values that are indexed by their window's corner."""
        strides = (*flat.strides[:-1], *(stride * flat.itemsize for stride in self.strides))
        return as_strided(flat, (*flat.shape[:-1], *self.shape), strides).reshape(*flat.shape[:-1], -1)


def one_hot(codes: NDArray[Any], count: int) -> NDArray[np.uint8]:
    return np.asarray(codes == np.arange(count, dtype=codes.dtype)[:, np.newaxis]).view(np.uint8)


def add_to(sums: dict[Shape, Counts], key: Shape, planes: Counts) -> None:
    sums[key] = sums[key] + planes if key in sums else planes


def _sliding_sum(planes: Counts, count: int, stride: int) -> Counts:
    """Sum `count` neighbours by doubling, in about log2(count) additions."""
    if count == 1:
        return planes
    half = _sliding_sum(planes, count // 2, stride)
    shift = count // 2 * stride
    total = half[:, :-shift] + half[:, shift:]
    if count % 2:
        total = total[:, :-stride]
        total += planes[:, 2 * shift :]
    return total
