"""What the user has said about a region's voxels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage as ndi

from ..errors import InputError
from ..grid import Grid
from ..labels import UNLABELLED
from ..volume import Floats, Mask, Volume
from .region import Region
from .resample import labels_on

_CENTRE = 0.25  # of the box's width


@dataclass(frozen=True, eq=False)
class Marks:
    """Strokes for and against one class, on the region's grid. Any of the masks may be empty."""

    lesion: Mask
    background: Mask
    excluded: Mask  # not this lesion, though it may look the same

    @classmethod
    def on(cls, grid: Grid, strokes: Volume | None, label: int, excluded: Volume | None) -> Self:
        """The strokes of `label` against all the others."""
        labels = labels_on(grid, strokes) if strokes else np.zeros(grid.shape, np.uint8)
        barred = labels_on(grid, excluded) if excluded else np.zeros(grid.shape, bool)
        return cls(labels == label, (labels != label) & (labels != UNLABELLED), barred)

    def key(self) -> tuple[bytes, ...]:
        """The same for the same marks on one grid."""
        return tuple(np.packbits(mask).tobytes() for mask in (self.lesion, self.background, self.excluded))


def with_examples(marks: Marks, region: Region) -> Marks:
    """Let the box stand in for strokes that are missing: its centre for the lesion, its rim for the background."""
    lesion, background = marks.lesion, marks.background
    if not lesion.any():
        lesion = _centre(region, region.inside & ~background & ~marks.excluded)
    if not background.any():
        background = region.rim() if region.rim().any() else region.rim(image_edge=True)
        background &= ~lesion
    if not (lesion.any() and background.any()):
        raise InputError("The strokes leave no room for both lesion and background; erase some or enlarge the box.")
    return Marks(lesion, background, marks.excluded)


def from_centre(region: Region) -> Floats:
    """Each voxel's distance from the middle of the box, on a scale that reaches 1 at the region's faces."""
    axes = zip(np.ogrid[region.grid.box], ndi.center_of_mass(region.inside), region.grid.shape, strict=True)
    return np.asarray(np.sqrt(sum((2 * (index - middle) / size) ** 2 for index, middle, size in axes)), np.float32)


def _centre(region: Region, free: Mask) -> Mask:
    distance = from_centre(region)
    return free & (distance <= max(distance.min(where=free, initial=np.inf), _CENTRE))
