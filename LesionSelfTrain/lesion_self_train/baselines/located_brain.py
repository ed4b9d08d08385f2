"""What the location-sensitive network is shown: a preprocessed brain, and each voxel's place in it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..crop.coarse import resized_crop
from ..crop.crop import Crop
from ..image.grid import Box, Grid, bounding_box, widened
from ..image.scales import coarse_shape, resized
from ..image.volume import Floats, Mask
from ..impst.organ import Organ
from ..network.inputs import DEEPEST, search_inputs
from ..network.stock import ALL_LESIONS
from ..network.unet import UNet
from .brain import NORMAL_TISSUE, preprocessed
from .weights import with_more_inputs

# Lengths are in mm.
_FINEST_SPACING = 0.85
_MOST_VOXELS = 8_000_000
_MARGIN = 20  # around what lies beneath the cortex
_RADIUS = 60  # about that of a brain
_NEIGHBOURS = np.array([-4.5, -1.5, 0, 1.5, 4.5])  # across the slices, as the stock network knows them
_PLACE_INPUTS = 3


def location_network(channels: int) -> UNet:
    """Beside the stock inputs, made from the first channel, it gets the other channels and the place."""
    return with_more_inputs(ALL_LESIONS.unet, channels - 1 + _PLACE_INPUTS)


@dataclass(frozen=True, eq=False)
class Brain:
    """The part `box` of the working grid, which spans the whole image."""

    grid: Grid
    box: Box
    excess: NDArray[np.float16]  # (channel, slice, row, column): intensity over normal tissue's, less 1
    beneath_cortex: Mask
    threads: int  # from the settings

    @classmethod
    def of(cls, crop: Crop) -> Self:
        shape = np.rint(crop.grid.shape * np.minimum(1, crop.grid.spacing / _FINEST_SPACING)).clip(min=1).astype(int)
        brain = preprocessed(
            resized_crop(crop, tuple(np.minimum(shape, coarse_shape(crop.grid, _MOST_VOXELS)).tolist()))
        )
        box = widened(bounding_box(brain.inside) or brain.grid.box, np.ceil(_MARGIN / brain.grid.spacing), brain.grid)
        excess = (brain.channels[:, *box] / NORMAL_TISSUE - 1).clip(-100, 100)
        return cls(brain.grid, box, excess.astype(np.float16), brain.inside[box].copy(), crop.settings.threads)


class LocatedBrain:
    """A brain as the network sees it, given the excess that a typical lesion has in the first channel."""

    def __init__(self, brain: Brain, lesion_excess: float) -> None:
        self._excess, self._lesion_excess = brain.excess, lesion_excess
        self._grid = grid = brain.grid.cropped(brain.box)
        organ = Organ.around(brain.beneath_cortex, brain.excess[0].astype(np.float32) / lesion_excess, grid)
        self._depth, self._clutter = (
            resized(organ.depth.clip(-DEEPEST, DEEPEST), grid.shape).astype(np.int8),
            organ.clutter,
        )
        deep = bounding_box(brain.beneath_cortex) or grid.box
        self._centre = grid.world_points([(span.start + span.stop - 1) / 2 for span in deep])

    def inside(self, index: int) -> Mask:
        """Where a lesion may lie in this slice."""
        return np.asarray(self._depth[index] > 0)

    def inputs(self, index: int, rows: slice, columns: slice, gain: float = 1) -> Floats:
        """Part of one slice, indexed (row, column, input).

        The place is the depth, which the stock network has too, and the offset from the brain's centre, the same for
        left and right.
        """
        steps = np.sign(_NEIGHBOURS) * np.maximum(1, np.rint(np.abs(_NEIGHBOURS) / self._grid.spacing[0]))
        neighbours = (index + steps.astype(int)).clip(0, len(self._depth) - 1)
        contrast = self._excess[0, neighbours, rows, columns].astype(np.float32) * (gain / self._lesion_excess)
        depth = self._depth[np.newaxis, index, rows, columns].astype(np.float32)
        stock = search_inputs(contrast[np.newaxis], depth, np.float32(gain * self._clutter), np)[0]
        others = np.tanh(2 * self._excess[1:, index, rows, columns].astype(np.float32))
        part = self._grid.cropped((slice(index, index + 1), rows, columns))
        offset = (part.world_points(np.moveaxis(np.indices(part.shape)[:, 0], 0, -1)) - self._centre) / _RADIUS
        offset[..., 0] = 2 * np.abs(offset[..., 0]) - 1
        return np.concatenate([stock, np.moveaxis(others, 0, -1), offset], -1, dtype=np.float32)
