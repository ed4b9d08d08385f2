"""Find what looks like the known lesions in the later exam, and was not there before."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage as ndi

from ..image.grid import Grid, dimensions, widened
from ..image.parts import parts_of
from ..image.resample import labels_on
from ..image.volume import Volume
from .exams import Exam
from .tracking import Template, best_match

_MOST_VOXELS = 8_000_000
_MOST_CANDIDATES = 100
_LEAST_RISE = 0.5  # of the known lesion's contrast
_LEAST_WIDTH = 3  # voxels
_MARGIN = 3  # voxels
_PUSHED = 3.5  # radii from the known lesion's centre
_MOST_ALIKE = 0.1  # of its margin
_MOST_EARLIER_CONTRAST = 0.3  # of its own


def new_lesions(like: Template, earlier: Exam, later: Exam, known: Sequence[Volume]) -> Iterator[Volume]:
    """Rough masks. A place counts if it has risen to the known lesion's level, above all that lay near it before.

    It must also stand out from its own margin, and have no likeness in the earlier exam, as a vessel that moved has.
    """
    grid = _coarser(later.grid)
    flat = np.equal(grid.shape, 1)
    before, after = (exam.weighted_on(grid, like.weights).array for exam in (earlier, later))
    covered = np.isfinite(before) & np.isfinite(after)
    before, after = (ndi.uniform_filter(np.where(covered, each, 0), np.where(flat, 1, 2)) for each in (before, after))
    near = np.where(flat, 1, _LEAST_WIDTH)
    risen = (after - ndi.maximum_filter(before, near) > _LEAST_RISE) & (after > like.level - _LEAST_RISE)
    risen &= ndi.minimum_filter(covered, near)
    taken = np.zeros(grid.shape, bool)
    for mask in known:
        box = grid.box_around(mask.grid)
        taken[box] |= labels_on(grid.cropped(box), mask) != 0
    taken = ndi.maximum_filter(taken, 2 * near - 1)
    least = _LEAST_WIDTH ** dimensions(grid.shape) / 2
    parts = [part for part in parts_of(Volume(risen, grid)) if np.count_nonzero(part.array) >= least]
    for part in parts[:_MOST_CANDIDATES]:
        if taken[grid.box_around(part.grid)][part.array].any() or not (own := Template.of(part, later)):
            continue
        contrast = float(like.weights @ own.weights / (own.weights @ own.weights))
        if not contrast > _LEAST_RISE or _was_pushed(own, like, Volume(before, grid), Volume(after, grid)):
            continue
        if _stands_alone(part, Volume(after, grid), contrast):
            match = best_match(own, later, earlier)
            if match and match.contrast < _MOST_EARLIER_CONTRAST:
                yield part


def _was_pushed(candidate: Template, lesion: Template, before: Volume, after: Volume) -> bool:
    """Tissue beside a lesion moves as that grows or shrinks, so there a likeness may lie a lesion's radius away."""
    if np.linalg.norm(candidate.centre - lesion.centre) > _PUSHED * lesion.radius:
        return False
    box, grid = after.grid.box_around(candidate.mask.grid), before.grid
    around = before.cropped(widened(box, np.ceil(lesion.radius / grid.spacing), grid))
    others = around.array[~ndi.maximum_filter(labels_on(around.grid, lesion.mask) != 0, 2 * _MARGIN + 1)]
    level = np.median(after.array[box][candidate.mask.array])
    return bool(np.count_nonzero(others > level - _LEAST_RISE / 2) >= np.count_nonzero(candidate.mask.array) / 2)


def _stands_alone(part: Volume, image: Volume, contrast: float) -> bool:
    """Otherwise it is the edge of a larger structure that has moved. The voxels next to it may be its own edge."""
    around = image.cropped(widened(image.grid.box_around(part.grid), _MARGIN, image.grid))
    inside = labels_on(around.grid, part) != 0
    distance = ndi.distance_transform_edt(~inside)
    margin = around.array[(distance > 1.5) & (distance <= _MARGIN)]
    return bool(margin.size and np.mean(margin > around.array[inside].mean() - 0.3 * contrast) < _MOST_ALIKE)


def _coarser(grid: Grid) -> Grid:
    """Every voxel, or every second or third along the finer axes of a large image."""
    steps = np.ones(3, int)
    while np.prod(grid.shape // steps) > _MOST_VOXELS:
        steps[np.where(np.greater(grid.shape, steps), grid.spacing * steps, np.inf).argmin()] += 1
    return Grid(tuple(np.ceil(grid.shape / steps).astype(int).tolist()), grid.to_world @ np.diag([*steps, 1]))
