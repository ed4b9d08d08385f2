"""What a segmentation returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

from .crop.components import cleaned
from .crop.seeds import Seeds
from .errors import InputError
from .image.grid import Grid, bounding_box, widened
from .image.labels import BACKGROUND, LESION
from .image.resample import blocks_on
from .image.volume import Floats, Volume
from .rounds import Round
from .settings import Settings


@dataclass(frozen=True, eq=False)
class ClassProbability:
    """One class's probabilities, and the seeds that overrule them."""

    probability: Floats
    seeds: Seeds
    settings: Settings  # of its clean-up


@dataclass(frozen=True, eq=False)
class Block:
    """Every class's probabilities in one part of the image. Lesions far apart get a block each."""

    grid: Grid
    classes: Mapping[int, ClassProbability]

    def labels(self, threshold: float) -> Volume:
        labels = np.full(self.grid.shape, BACKGROUND, np.uint8)
        for label in sorted(self.classes, reverse=True):
            own = self.classes[label]
            found = own.probability > (threshold if label == LESION else 0.5)
            for rival in self.classes.values():
                if rival is not own:
                    found &= own.probability >= rival.probability
            labels[cleaned(found, own.seeds, self.grid, own.settings)] = label
        return Volume(labels, self.grid)

    def most_doubt(self, mask: Volume) -> tuple[float, tuple[float, ...]]:
        """How much doubt a dab near the mask could settle at best, and where."""
        grid = self.grid
        box = bounding_box(mask.array) or grid.box
        box = widened(box, [(span.stop - span.start) // 4 + 2 for span in box], grid)
        doubt = 1 - np.abs(2 * self.classes[LESION].probability[box] - 1)
        dab = np.maximum(1, np.rint(3 * grid.spacing.max() / grid.spacing).clip(max=7)).astype(int)
        doubt *= ndi.uniform_filter(doubt, dab)
        index = np.unravel_index(doubt.argmax(), doubt.shape)
        return float(doubt[index]), tuple(grid.cropped(box).world_points(index).tolist())


@dataclass(frozen=True, eq=False)
class Result:
    """The lesion on the first image's grid (`mask`, `labels`, `probability`).

    The `crop_` volumes hold only the part that was worked on, on a grid of their own, and cost nothing on a
    large image.
    """

    blocks: Sequence[Block]
    rounds: tuple[Round, ...]
    crop_grid: Grid
    image_grid: Grid
    dimension: int
    settings: Settings
    threshold: float = 0.5

    def with_threshold(self, threshold: float) -> Result:
        """A tighter (above 0.5) or looser outline from the same probabilities."""
        if not 0 < threshold < 1:
            raise InputError(f"The threshold cannot be {threshold}; give a number between 0 and 1.")
        return replace(self, threshold=threshold)

    @cached_property
    def crop_labels(self) -> Volume:
        return Volume(blocks_on(self.crop_grid, self._labels, np.uint8, BACKGROUND), self.crop_grid)

    @cached_property
    def crop_mask(self) -> Volume:
        return Volume(blocks_on(self.crop_grid, self._masks, np.uint8), self.crop_grid)

    @cached_property
    def crop_probability(self) -> Volume:
        return Volume(blocks_on(self.crop_grid, self._probabilities, np.float32), self.crop_grid)

    @cached_property
    def mask(self) -> sitk.Image:
        """uint8: 1 in the lesion."""
        return self._image(blocks_on(self.image_grid, self._masks, np.uint8))

    @cached_property
    def labels(self) -> sitk.Image:
        """uint8: every class, numbered as in the strokes."""
        return self._image(blocks_on(self.image_grid, self._labels, np.uint8, BACKGROUND))

    @cached_property
    def probability(self) -> sitk.Image:
        """float32: each voxel's probability of being lesion, before the clean-up."""
        return self._image(blocks_on(self.image_grid, self._probabilities, np.float32))

    def least_certain_point(self) -> tuple[float, ...]:
        """The LPS position at which one more stroke would settle the most doubt."""
        return max(map(Block.most_doubt, self.blocks, self._masks))[1]

    @cached_property
    def _labels(self) -> list[Volume]:
        return [block.labels(self.threshold) for block in self.blocks]

    @property
    def _masks(self) -> list[Volume]:
        return [Volume(labels.array == LESION, labels.grid) for labels in self._labels]

    @property
    def _probabilities(self) -> list[Volume]:
        return [Volume(block.classes[LESION].probability, block.grid) for block in self.blocks]

    def _image(self, array: np.ndarray) -> sitk.Image:
        return Volume(array, self.image_grid).to_image(self.dimension)
