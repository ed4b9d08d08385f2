"""Training crops of single lesions, framed at random as users' boxes and the zoom frame them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..cache import Cache
from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..errors import InputError
from ..image.grid import Box, Shape, bounding_box, box_corners, box_shape, clipped_box
from ..image.intensity import normalise
from ..image.scales import resized
from ..image.volume import Floats
from .augmentation import rescanned, warped
from .learner import SeededCrop
from .weights import held_in_memory

_VOXELS_2D, _VOXELS_3D = 100_000, 500_000
_MARGINS = (0.1, 0.65)  # of the lesion's extent, on each side
_LEAST_MARGIN = 1.5  # voxels
_SQUARED = 0.3  # the share of crops whose short sides are lengthened, as the zoom does
_MOST_ASPECT = 1.6
_AUGMENTED = 0.7  # the share that are warped, and again the share whose intensities change
_TURNED = 0.5  # the share that are flipped and transposed freely; the others keep up and down, as ultrasound needs


@dataclass(frozen=True, eq=False)
class TrainingLesion:
    """A lesion with its surroundings, on a grid of bounded size."""

    crop: Crop
    truth: Floats
    extent: Box
    coarsening: NDArray[np.float64]  # image voxels in one of the crop's, along each axis

    @classmethod
    def of(cls, seeded: SeededCrop) -> Self:
        crop = coarse_crop(seeded.crop, _VOXELS_2D if is_2d(seeded.crop) else _VOXELS_3D)
        truth = resized(seeded.seeds.lesion, crop.grid.shape)
        extent = bounding_box(truth >= truth.max() / 2) or crop.grid.box
        return cls(replace(crop, cache=Cache()), truth, extent, np.divide(seeded.crop.grid.shape, crop.grid.shape))

    def drawn(self, shape: Shape, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """The channels and the truth of a random crop resized to `shape`, and an image voxel's size in it."""
        box = self._framed(random)
        voxel = np.divide(shape, box_shape(box) * self.coarsening).astype(np.float32)
        stack = resized(np.concatenate([self.crop.channels[:, *box], self.truth[np.newaxis, *box]]), shape)
        for channel in stack[:-1]:
            normalise(channel, robust=self.crop.settings.normalise == "robust")
        if random.random() < _AUGMENTED:
            stack = warped(stack, random)
        if random.random() < _AUGMENTED:
            stack[:-1] = rescanned(stack[:-1], random)
        turned = random.random() < _TURNED
        stack = np.flip(stack, tuple(axis for axis in ((1, 2, 3) if turned else (3,)) if random.random() < 0.5))
        if turned and random.random() < 0.5:
            stack, voxel = stack.swapaxes(2, 3), voxel[[0, 2, 1]]
        stack = np.ascontiguousarray(stack)
        return stack[:-1], stack[-1], voxel

    def _framed(self, random: np.random.Generator) -> Box:
        start, stop = box_corners(self.extent)
        spacing = self.crop.grid.spacing
        widths = (stop - start) * spacing * (np.array(self.crop.grid.shape) > 1)
        wanted = np.maximum(widths, widths.max() / _MOST_ASPECT) if random.random() < _SQUARED else widths
        margins = (random.uniform(*_MARGINS, (2, 3)) * wanted + (wanted - widths) / 2) / spacing
        before, after = np.rint(margins.clip(min=_LEAST_MARGIN))
        return clipped_box(start - before, stop + after, self.crop.grid)


def training_lesions(labelled: Iterable[SeededCrop]) -> list[TrainingLesion]:
    lesions = held_in_memory(
        (lesion, lesion.crop.channels.nbytes + lesion.truth.nbytes) for lesion in map(TrainingLesion.of, labelled)
    )
    if len({is_2d(lesion.crop) for lesion in lesions}) > 1:
        raise InputError("Some cases are 2D and some 3D; train a network on each kind.")
    return lesions


def is_2d(crop: Crop) -> bool:
    return crop.grid.shape[0] == 1


def check_dimensions(crop: Crop, dimensions: int) -> None:
    if is_2d(crop) != (dimensions == 2):
        raise InputError(f"The model was trained on {dimensions}D images; give it those, or train one on these.")
