"""All that the user has said about one class, anywhere in the image."""

from dataclasses import dataclass

import numpy as np

from ..image.grid import Grid
from ..image.labels import LESION, UNLABELLED
from ..image.parts import sparse_parts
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
        return sparse_parts(*(Volume(block.array == self.label, block.grid) for block in self.labels))


def mask_on(grid: Grid, mask: Volume | None) -> Mask:
    return labels_on(grid, mask) if mask else np.zeros(grid.shape, bool)
