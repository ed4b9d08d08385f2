"""Several named lesions as one label image."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree

from ..image.grid import Grid
from ..image.resample import labels_on
from ..image.volume import Volume


def number_in(name: str) -> int:
    """The number that ends a name such as "Lesion 3", or 0."""
    found = re.search(r"(?<!\d)\d{1,4}$", name)
    return int(found[0]) if found else 0


def names_by_label(names: Sequence[str]) -> dict[int, str]:
    """Each name's own number if all have one and they differ, or else counted from 1."""
    numbered = {number_in(name): name for name in names}
    return numbered if len(numbered) == len(names) and 0 not in numbered else dict(enumerate(names, start=1))


def labels_of(masks: Mapping[int, Volume | None], grid: Grid) -> Volume:
    labels = np.zeros(grid.shape, np.min_scalar_type(max(masks, default=0)))
    for label, mask in masks.items():
        if mask:
            box = grid.box_around(mask.grid)
            labels[box][labels_on(grid.cropped(box), mask) != 0] = label
    return Volume(labels, grid)


def shared_out(mask: Volume, owners: Sequence[Volume]) -> list[Volume | None]:
    """For each owner, the voxels of `mask` that lie nearest to it."""
    voxels = np.argwhere(mask.array)
    points = [owner.grid.world_points(np.argwhere(owner.array)) for owner in owners]
    _, nearest = KDTree(np.concatenate(points)).query(mask.grid.world_points(voxels))
    owner_of = np.repeat(np.arange(len(owners)), [len(each) for each in points])[nearest]
    return [_mask_at(voxels[owner_of == index], mask.grid) for index in range(len(owners))]


def _mask_at(voxels: np.ndarray, grid: Grid) -> Volume | None:
    if not len(voxels):
        return None
    first = voxels.min(axis=0)
    part = grid.cropped(tuple(map(slice, first.tolist(), (voxels.max(axis=0) + 1).tolist())))
    array = np.zeros(part.shape, bool)
    array[*(voxels - first).T] = True
    return Volume(array, part)
