"""What a segmentation returns."""

from __future__ import annotations

from collections.abc import Mapping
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
from .image.resample import labels_on, values_on
from .image.volume import Floats, Volume
from .rounds import Round
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Finding:
    """One class's probabilities, and the strokes that overrule them."""

    probability: Floats
    seeds: Seeds


@dataclass(frozen=True, eq=False)
class Result:
    """The lesion on the first image's grid (`mask`, `labels`, `probability`).

    The `region_` volumes hold only the part that was worked on, on a grid of their own, and cost nothing on a
    large image.
    """

    findings: Mapping[int, Finding]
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
        labels = np.full(self.crop_grid.shape, BACKGROUND, np.uint8)
        for label in sorted(self.findings, reverse=True):
            finding = self.findings[label]
            found = finding.probability > (self.threshold if label == LESION else 0.5)
            for rival in self.findings.values():
                if rival is not finding:
                    found &= finding.probability >= rival.probability
            labels[cleaned(found, finding.seeds, self.crop_grid, self.settings)] = label
        return Volume(labels, self.crop_grid)

    @cached_property
    def crop_mask(self) -> Volume:
        return Volume((self.crop_labels.array == LESION).view(np.uint8), self.crop_grid)

    @property
    def crop_probability(self) -> Volume:
        return Volume(self.findings[LESION].probability, self.crop_grid)

    @cached_property
    def mask(self) -> sitk.Image:
        """uint8: 1 in the lesion."""
        return self._image(labels_on(self.image_grid, self.crop_mask))

    @cached_property
    def labels(self) -> sitk.Image:
        """uint8: every class, numbered as in the strokes."""
        return self._image(labels_on(self.image_grid, self.crop_labels, outside=BACKGROUND))

    @cached_property
    def probability(self) -> sitk.Image:
        """float32: each voxel's probability of being lesion, before the clean-up."""
        return self._image(values_on(self.image_grid, self.crop_probability, outside=0))

    def least_certain_point(self) -> tuple[float, ...]:
        """The LPS position at which one more stroke would settle the most doubt."""
        grid = self.crop_grid
        box = bounding_box(self.crop_mask.array) or grid.box
        box = widened(box, [(span.stop - span.start) // 4 + 2 for span in box], grid)
        doubt = 1 - np.abs(2 * self.crop_probability.array[box] - 1)
        dab = np.maximum(1, np.rint(3 * grid.spacing.max() / grid.spacing).clip(max=7)).astype(int)
        index = np.unravel_index((doubt * ndi.uniform_filter(doubt, dab)).argmax(), doubt.shape)
        return tuple(grid.cropped(box).world_points(index).tolist())

    def _image(self, array: np.ndarray) -> sitk.Image:
        return Volume(array, self.image_grid).to_image(self.dimension)
