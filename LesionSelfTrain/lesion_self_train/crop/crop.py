"""The part of the images that a method works on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod

import numpy as np

from ..cache import Cache
from ..errors import FlatCropError, InputError
from ..image.grid import Box, Grid
from ..image.intensity import fill_missing, normalise
from ..image.resample import labels_on, values_on
from ..image.volume import Floats, Mask, Volume
from ..limits import check_crop_size
from ..settings import Settings
from .preprocessing import bias_field, denoised

_THIN = 0.15  # of the widest side: a stack this thin is expected to cut the lesion


@dataclass(frozen=True, eq=False)
class Crop:
    """Normalised channels in a box of the image, with whatever has been computed from them."""

    grid: Grid
    channels: Floats  # (channel, slice, row, column), each mostly within 0..1
    inside: Mask  # where a lesion may lie
    cut_faces: tuple[tuple[bool, bool], ...]  # for each axis, whether the image goes on before and after the crop
    has_roi: bool  # whether `inside` is the user's
    settings: Settings
    cache: Cache = field(default_factory=Cache, repr=False)  # of what has been computed from the channels

    @classmethod
    def cut(cls, channels: Sequence[Volume], box: Box, roi: Volume | None, settings: Settings) -> Crop:
        """Prepare `box` of the first channel's grid."""
        image = channels[0].grid
        grid = image.cropped(box)
        check_crop_size(prod(grid.shape), len(channels))
        values = np.empty((len(channels), *grid.shape), np.float32)
        varies = []
        for number, (plane, channel) in enumerate(zip(values, channels, strict=True), start=1):
            plane[:] = values_on(grid, channel)
            if np.isnan(plane).all():
                raise InputError(f"Channel {number} has no values around the lesion; register it or leave it out.")
            fill_missing(plane)
            if settings.correct_bias:
                plane /= bias_field(plane, grid)
            if settings.denoise != "none":
                plane[:] = denoised(plane, grid, settings.denoise)
            varies.append(normalise(plane, robust=settings.normalise == "robust"))
        if not any(varies):
            raise FlatCropError("The image is flat where the lesion should be; choose one that shows the lesion.")
        inside = np.ones(grid.shape, bool) if roi is None else labels_on(grid, roi)
        cut_faces = tuple((span.start > 0, span.stop < size) for span, size in zip(box, image.shape, strict=True))
        return cls(grid, values, inside, cut_faces, roi is not None, settings)

    def for_marked(self) -> Crop:
        """The same crop, to outline only the lesions that are marked in it."""
        return replace(self, settings=replace(self.settings, scope="marked"))

    def values_in(self, mask: Mask) -> Floats:
        """The channels at the mask's voxels, indexed (channel, voxel)."""
        return self.channels.reshape(len(self.channels), -1)[:, np.flatnonzero(mask)]

    def rim(self, image_edge: bool = False) -> Mask:
        """What lies outside the roi, and the crop's faces: those within the image, or also those on its edge."""
        rim, widths = ~self.inside, self.grid.shape * self.grid.spacing
        for axis, faces in enumerate(self.cut_faces):
            for end, cut in zip((0, -1), faces, strict=True):
                thin_stack = widths[axis] < _THIN * widths.max()
                if self.grid.shape[axis] > 2 and (cut or (image_edge and not thin_stack)):
                    rim.swapaxes(0, axis)[end] = True
        return rim
