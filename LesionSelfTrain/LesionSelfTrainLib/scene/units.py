"""In which units an image's lesions are reported."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import slicer

from lesion_self_train.image.volume import Volume

_MM_PER_INCH = 25.4
_PRINT_RESOLUTIONS = (72, 96, 150, 180, 240, 300, 350, 600)  # what cameras write, though it says nothing of the skin


@dataclass(frozen=True)
class Units:
    """Volumes in mL; for one slice, areas in mm²; for an uncalibrated picture, pixels."""

    quantity: str
    size: str
    length: str
    voxelSize: float | None = None  # in `size`; without it the voxel's volume counts
    lengthPerMm: float = 1.0

    @classmethod
    def of(cls, volumeNode: slicer.vtkMRMLVolumeNode) -> Units:
        image = volumeNode.GetImageData()
        if image is None or 1 not in image.GetDimensions():
            return cls("Volume", "mL", "mm")
        width, height = np.delete(volumeNode.GetSpacing(), np.argmin(image.GetDimensions())).tolist()
        coloured = image.GetNumberOfScalarComponents() > 1
        forPrint = coloured and np.isclose(_MM_PER_INCH / width, _PRINT_RESOLUTIONS, rtol=1e-3).any()
        if width == height == 1 or forPrint:
            return cls("Area", "pixels", "pixels", 1, 1 / width)
        return cls("Area", "mm²", "mm", width * height)

    def sizeOf(self, masks: Sequence[Volume]) -> str:
        sizes = (np.count_nonzero(mask.array) * (self.voxelSize or mask.grid.voxel_volume / 1000) for mask in masks)
        return f"{sum(sizes):.{0 if self.size == 'pixels' else 3}f}"

    def summary(self, count: int, masks: Sequence[Volume]) -> str:
        return f"{counted(count)}, {self.sizeOf(masks)} {self.size}"


def counted(count: int) -> str:
    return "1 lesion" if count == 1 else f"{count} lesions"
