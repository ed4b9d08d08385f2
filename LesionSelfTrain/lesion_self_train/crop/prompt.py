"""All that the user has said about one class, anywhere in the image."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi

from ..image.grid import TOUCHING, Grid
from ..image.labels import LESION, UNLABELLED
from ..image.resample import blocks_on, labels_on
from ..image.volume import Mask, Volume
from .seeds import Seeds


@dataclass(frozen=True, eq=False)
class Prompt:
    """Each volume holds only the part of the image that it marks. `label`'s seeds stand against all the others."""

    labels: list[Volume]  # blocks of seeds, which do not overlap
    excluded: Volume | None = None
    previous: Volume | None = None
    label: int = LESION

    def on(self, grid: Grid) -> Seeds:
        labels = blocks_on(grid, self.labels, np.uint8)
        own = labels == self.label
        previous = mask_on(grid, self.previous) if self.previous else None
        return Seeds(own, (labels != UNLABELLED) & ~own, mask_on(grid, self.excluded), previous)

    def strokes(self) -> list[Volume]:
        """The connected parts of this class's seeds."""
        return parts_of(*(Volume(block.array == self.label, block.grid) for block in self.labels))


def mask_on(grid: Grid, mask: Volume | None) -> Mask:
    return labels_on(grid, mask) if mask else np.zeros(grid.shape, bool)


def parts_of(*masks: Volume) -> list[Volume]:
    """The masks' connected components, each on a grid of its own, the largest first."""
    parts = []
    for block in (block for mask in masks for block in mask.blocks()):
        numbers, _ = ndi.label(block.array, TOUCHING)
        for number, box in enumerate(ndi.find_objects(numbers), start=1):
            parts.append(Volume(numbers[box] == number, block.grid.cropped(box)))
    return sorted(parts, key=lambda part: -np.count_nonzero(part.array))
