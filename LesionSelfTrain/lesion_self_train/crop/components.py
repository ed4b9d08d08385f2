"""Keep the connected components that count, and close their holes."""

import numpy as np
from scipy import ndimage as ndi

from ..image.grid import TOUCHING, Grid, bounding_box, widened
from ..image.volume import Mask
from ..settings import Settings
from .seeds import Seeds


def touching(found: Mask, anchor: Mask) -> Mask:
    """The components that hold a voxel of `anchor`, or the largest one if `anchor` is empty."""
    box, kept = bounding_box(found), np.zeros_like(found)
    if box is not None:
        numbers, count = ndi.label(found[box], TOUCHING)
        wanted = np.zeros(count + 1, bool)
        wanted[numbers[anchor[box]] if anchor.any() else np.bincount(numbers[found[box]]).argmax()] = True
        kept[box] = found[box] if wanted[1:].all() else found[box] & wanted[numbers]
    return kept


def cleaned(found: Mask, seeds: Seeds, grid: Grid, settings: Settings) -> Mask:
    """The lesions among the voxels found. Seeds are obeyed whatever was found."""
    forbidden = seeds.background | seeds.excluded
    lesions = (found & ~forbidden) | seeds.lesion
    box = bounding_box(lesions)
    if box is not None:
        box = widened(box, 1, grid)
        anchor = seeds.lesion[box] if seeds.previous is None else seeds.lesion[box] | seeds.previous[box]
        if settings.scope == "all" and seeds.previous is None:
            kept = _large(lesions[box], anchor, settings.smallest_lesion / grid.voxel_volume)
        else:
            kept = touching(lesions[box], anchor)
        lesions[box] = kept | _holes(kept, forbidden[box]) if settings.fill_holes else kept
    return lesions


def _large(found: Mask, anchor: Mask, fewest_voxels: float) -> Mask:
    numbers, count = ndi.label(found, TOUCHING)
    wanted = np.bincount(numbers[found], minlength=count + 1) >= fewest_voxels
    wanted[numbers[anchor]] = True
    return np.asarray(found & wanted[numbers])


def _holes(lesions: Mask, forbidden: Mask) -> Mask:
    """What the lesions enclose, but for hollows that the user marked as something else."""
    numbers, count = ndi.label(~lesions)
    enclosed = np.arange(count + 1) > 0
    enclosed[numbers[forbidden]] = False
    for axis in np.flatnonzero(np.array(lesions.shape) > 1):
        enclosed[numbers.take([0, -1], axis)] = False
    return np.asarray(enclosed[numbers]) if enclosed.any() else np.zeros_like(lesions)
