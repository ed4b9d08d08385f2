"""What the user has said about a crop's voxels."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi

from ..errors import InputError
from ..image.volume import Floats, Mask
from .crop import Crop

_CENTRE = 0.25  # of the crop's width


@dataclass(frozen=True, eq=False)
class Seeds:
    """Seeds for and against one class, on the crop's grid. Any of the masks may be empty."""

    lesion: Mask
    background: Mask
    excluded: Mask  # not this lesion, though it may look the same
    previous: Mask | None = None  # an outline to correct or refine

    def key(self) -> tuple[bytes, ...]:
        """The same for the same seeds on one grid."""
        masks = self.lesion, self.background, self.excluded, self.previous
        return tuple(np.packbits(mask).tobytes() for mask in masks if mask is not None)


def completed_seeds(seeds: Seeds, crop: Crop) -> Seeds:
    """Let the crop stand in for seeds that are missing: its centre for the lesion, its rim for the background."""
    lesion, background = seeds.lesion, seeds.background
    if not lesion.any():
        lesion = _centre(crop, crop.inside & ~background & ~seeds.excluded)
    if not background.any():
        background = crop.rim() if crop.rim().any() else crop.rim(image_edge=True)
        background &= ~lesion
    if not (lesion.any() and background.any()):
        raise InputError("The strokes leave no room for both lesion and background; erase some or enlarge the box.")
    return Seeds(lesion, background, seeds.excluded)


def unmarked(crop: Crop, seeds: Seeds) -> Mask:
    return crop.inside & ~(seeds.lesion | seeds.background | seeds.excluded)


def from_centre(crop: Crop) -> Floats:
    """Each voxel's distance from the middle of the roi, on a scale that reaches 1 at the crop's faces."""
    axes = zip(np.ogrid[crop.grid.box], ndi.center_of_mass(crop.inside), crop.grid.shape, strict=True)
    return np.asarray(np.sqrt(sum((2 * (index - middle) / size) ** 2 for index, middle, size in axes)), np.float32)


def _centre(crop: Crop, free: Mask) -> Mask:
    distance = from_centre(crop)
    return free & (distance <= max(distance.min(where=free, initial=np.inf), _CENTRE))
