"""Keep the findings that count, and close their holes."""

import numpy as np
from scipy import ndimage as ndi

from ..image.grid import TOUCHING, Grid, bounding_box, widened
from ..image.volume import Mask
from ..settings import Settings
from .seeds import Seeds


def cleaned(found: Mask, seeds: Seeds, grid: Grid, settings: Settings) -> Mask:
    """The lesions among the voxels found. Strokes are obeyed whatever was found."""
    excluded = seeds.background | seeds.excluded
    lesions = (found & ~excluded) | seeds.lesion
    box = bounding_box(lesions)
    if box is not None:
        box = widened(box, 1, grid)
        kept = _wanted(lesions[box], seeds.lesion[box], grid, settings)
        lesions[box] = kept | _holes(kept, excluded[box]) if settings.fill_holes else kept
    return lesions


def _wanted(found: Mask, strokes: Mask, grid: Grid, settings: Settings) -> Mask:
    numbers, count = ndi.label(found, TOUCHING)
    if count == 1 and strokes.any():
        return found
    sizes = np.bincount(numbers[found], minlength=count + 1)
    wanted = np.zeros(count + 1, bool)
    if settings.scope == "all":
        wanted[1:] = sizes[1:] * grid.voxel_volume >= settings.smallest_lesion
    elif not strokes.any():
        wanted[sizes.argmax()] = True
    wanted[numbers[strokes]] = True
    return np.asarray(wanted[numbers])


def _holes(lesions: Mask, excluded: Mask) -> Mask:
    """What the lesions enclose, but for hollows that the user marked as something else."""
    numbers, count = ndi.label(~lesions)
    enclosed = np.arange(count + 1) > 0
    enclosed[numbers[excluded]] = False
    for axis in np.flatnonzero(np.array(lesions.shape) > 1):
        enclosed[numbers.take([0, -1], axis)] = False
    return np.asarray(enclosed[numbers]) if enclosed.any() else np.zeros_like(lesions)
