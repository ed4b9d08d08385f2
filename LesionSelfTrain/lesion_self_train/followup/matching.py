"""Pair the earlier lesions with those that someone has outlined in the later exam."""

from collections.abc import Sequence

import numpy as np

from ..image.grid import Grid, box_shape, union, within
from ..image.resample import labels_on
from ..image.volume import Volume


def matched(carried: Sequence[Volume | None], later: Sequence[Volume]) -> tuple[list[int | None], list[bool]]:
    """For each later lesion, the carried one that it continues; and for each carried one, whether any meets it.

    The greatest overlap decides. Lesions that miss each other still pair if their centres are nearer than the sum of
    their radii and a voxel, as small ones do after an imperfect alignment.
    """
    scores = np.zeros((len(carried), len(later)))
    for row, first in enumerate(carried):
        for column, second in enumerate(later if first else ()):
            scores[row, column] = _closeness(first, second) if first else 0
    partners = [int(column.argmax()) if column.any() else None for column in scores.T]
    return partners, [bool((row >= 1).any()) for row in scores]


def joined(masks: Sequence[Volume], grid: Grid) -> Volume:
    """Their union. A lone mask keeps its own grid."""
    if len(masks) == 1:
        return masks[0]
    boxes = [grid.box_around(mask.grid) for mask in masks]
    whole = union(boxes)
    array = np.zeros(box_shape(whole), bool)
    for mask, box in zip(masks, boxes, strict=True):
        array[within(box, whole)] |= labels_on(grid.cropped(box), mask) != 0
    return Volume(array, grid.cropped(whole))


def _closeness(first: Volume, second: Volume) -> float:
    """The voxels that they share, or else under 1 and falling to 0 with their distance."""
    extents = [np.multiply(mask.grid.shape, mask.grid.spacing) for mask in (first, second)]
    middles = [mask.grid.world_points(np.subtract(mask.grid.shape, 1) / 2) for mask in (first, second)]
    distance = float(np.linalg.norm(middles[0] - middles[1]))
    if distance > np.linalg.norm(extents, axis=1).sum():
        return 0
    shared = np.count_nonzero(labels_on(second.grid, first) & second.array)
    reach = float(np.median(extents, axis=1).sum() / 2 + second.grid.spacing.max())
    return float(shared or max(0, 0.99 - distance / reach))
