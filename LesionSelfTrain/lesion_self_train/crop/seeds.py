"""What the user has said about a crop's voxels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage as ndi

from ..errors import InputError
from ..image.grid import Grid
from ..image.labels import UNLABELLED
from ..image.resample import labels_on
from ..image.volume import Floats, Mask, Volume
from .crop import Crop

_CENTRE = 0.25  # of the box's width


@dataclass(frozen=True, eq=False)
class Seeds:
    """Strokes for and against one class, on the crop's grid. Any of the masks may be empty."""

    lesion: Mask
    background: Mask
    excluded: Mask  # not this lesion, though it may look the same

    @classmethod
    def on(cls, grid: Grid, strokes: Volume | None, label: int, excluded: Volume | None) -> Self:
        """The strokes of `label` against all the others."""
        labels = labels_on(grid, strokes) if strokes else np.zeros(grid.shape, np.uint8)
        finished = labels_on(grid, excluded) if excluded else np.zeros(grid.shape, bool)
        return cls(labels == label, (labels != label) & (labels != UNLABELLED), finished)

    def key(self) -> tuple[bytes, ...]:
        """The same for the same seeds on one grid."""
        return tuple(np.packbits(mask).tobytes() for mask in (self.lesion, self.background, self.excluded))


def completed_seeds(seeds: Seeds, crop: Crop) -> Seeds:
    """Let the box stand in for strokes that are missing: its centre for the lesion, its rim for the background."""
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
    """Each voxel's distance from the middle of the box, on a scale that reaches 1 at the crop's faces."""
    axes = zip(np.ogrid[crop.grid.box], ndi.center_of_mass(crop.inside), crop.grid.shape, strict=True)
    return np.asarray(np.sqrt(sum((2 * (index - middle) / size) ** 2 for index, middle, size in axes)), np.float32)


def _centre(crop: Crop, free: Mask) -> Mask:
    distance = from_centre(crop)
    return free & (distance <= max(distance.min(where=free, initial=np.inf), _CENTRE))
