"""Whether an image's sizes are millimetres or pixels, and volumes or areas."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .grid import Grid
from .volume import Image, Volume

_MM_PER_INCH = 25.4
_PRINT_RESOLUTIONS = (72, 96, 150, 180, 240, 300, 350, 600)  # what cameras write, though it says nothing of the skin


@dataclass(frozen=True, eq=False)
class Units:
    """Volumes in mL; for one slice, areas in mm²; for an image that is not `calibrated`, pixels or voxels."""

    grid: Grid  # the image's
    calibrated: bool = True

    @classmethod
    def of(cls, image: Image, calibrated: bool | None = None) -> Units:
        """Unless the reader knows, one slice is in pixels if its spacing is 1, or a photograph's print resolution."""
        volume = Volume.of(image)
        if calibrated is None and 1 in volume.grid.shape:
            height, width = np.delete(volume.grid.spacing, volume.grid.shape.index(1))
            for_print = volume.array.ndim == 4 and np.isclose(_MM_PER_INCH / width, _PRINT_RESOLUTIONS, 1e-3).any()
            calibrated = not (height == width == 1 or for_print)
        return cls(volume.grid, calibrated is not False)

    @property
    def flat(self) -> bool:
        return 1 in self.grid.shape

    @property
    def quantity(self) -> str:
        return "area" if self.flat else "volume"

    @property
    def size_unit(self) -> str:
        return (("voxels", "pixels"), ("mL", "mm²"))[self.calibrated][self.flat]

    @property
    def length_unit(self) -> str:
        return "mm" if self.calibrated else "pixels"

    def size_of(self, mask: Volume) -> float:
        """In `size_unit`. The mask may be on any grid."""
        volume = np.count_nonzero(mask.array) * mask.grid.voxel_volume
        if not self.calibrated:
            return float(volume / self.grid.voxel_volume)
        return float(volume / (self.grid.spacing[self.grid.shape.index(1)] if self.flat else 1000))

    def scaled(self, volume: Volume) -> Volume:
        """The same voxels in a space whose lengths are in `length_unit`."""
        if self.calibrated:
            return volume
        axes, scale = self.grid.to_world[:3, :3], np.eye(4)
        scale[:3, :3] = axes / self.grid.spacing @ np.linalg.inv(axes)
        return Volume(volume.array, Grid(volume.grid.shape, scale @ volume.grid.to_world), volume.owner)
