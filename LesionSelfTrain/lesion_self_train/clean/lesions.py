"""Keep the findings that count, and close their holes."""

import numpy as np
from scipy import ndimage as ndi

from ..grid import Grid, bounding_box, widened
from ..prepare.marks import Marks
from ..settings import Settings
from ..volume import Mask

TOUCHING = np.ones((3, 3, 3), bool)
"""Voxels that share a face, an edge or a corner belong to one lesion."""


def cleaned(found: Mask, marks: Marks, grid: Grid, settings: Settings) -> Mask:
    """The lesions among the voxels found. Strokes are obeyed whatever was found."""
    barred = marks.background | marks.excluded
    lesions = (found & ~barred) | marks.lesion
    box = bounding_box(lesions)
    if box is not None:
        box = widened(box, 1, grid)
        kept = _wanted(lesions[box], marks.lesion[box], grid, settings)
        lesions[box] = kept | _holes(kept, barred[box]) if settings.fill_holes else kept
    return lesions


def _wanted(found: Mask, strokes: Mask, grid: Grid, settings: Settings) -> Mask:
    numbers, count = ndi.label(found, TOUCHING)
    sizes = np.bincount(numbers[found], minlength=count + 1)
    wanted = np.zeros(count + 1, bool)
    if settings.scope == "all":
        wanted[1:] = sizes[1:] * grid.voxel_volume >= settings.smallest_lesion
    elif not strokes.any():
        wanted[sizes.argmax()] = True
    wanted[numbers[strokes]] = True
    return np.asarray(wanted[numbers])


def _holes(lesions: Mask, barred: Mask) -> Mask:
    """What the lesions enclose, but for hollows that the user marked as something else."""
    numbers, count = ndi.label(~lesions)
    enclosed = np.ones(count + 1, bool)
    enclosed[numbers[barred]] = False
    for axis in np.flatnonzero(np.array(lesions.shape) > 1):
        enclosed[numbers.take([0, -1], axis)] = False
    return np.asarray(enclosed[numbers])
