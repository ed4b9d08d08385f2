"""Cut a volume into pieces for the threads to work on."""

from itertools import pairwise, product
from math import prod

import numpy as np

from .grid import Box, Shape
from .volume import Indices


def tiles(shape: Shape, voxels: int, flat: bool = False) -> list[Box]:
    """Even boxes of about `voxels` voxels: cubes, or with `flat` squares that span slices only when those are small."""
    sides = [1, 1, 1]
    by_size = sorted((1, 2) if flat else (0, 1, 2), key=lambda axis: shape[axis])
    room = float(voxels)
    for done, axis in enumerate(by_size):
        sides[axis] = max(1, min(shape[axis], round(room ** (1 / (len(by_size) - done)))))
        room /= sides[axis]
    if flat:
        sides[0] = max(1, int(room))
    counts = np.maximum(1, np.divide(shape, sides).round().astype(int))
    if counts.prod() % 2 and prod(shape) > voxels / 2:  # an odd one out would leave a thread idle
        counts[np.argmax(shape / counts)] += 1
    cuts = [np.linspace(0, size, count + 1).astype(int) for size, count in zip(shape, counts, strict=True)]
    return list(product(*([slice(*span) for span in pairwise(cut.tolist())] for cut in cuts)))


def grouped_by_tile(voxels: Indices, boxes: list[Box], shape: Shape) -> list[tuple[Box, Indices]]:
    """Each of the `tiles` that holds some of these flat indices, with their places in `voxels`."""
    numbers = np.zeros(len(voxels), np.intp)
    for axis, position in enumerate(np.unravel_index(voxels, shape)):
        starts = sorted({box[axis].start for box in boxes})
        numbers = numbers * len(starts) + np.searchsorted(starts, position, side="right") - 1
    groups = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers, minlength=len(boxes)))[:-1])
    return [(box, group) for box, group in zip(boxes, groups, strict=True) if group.size]
