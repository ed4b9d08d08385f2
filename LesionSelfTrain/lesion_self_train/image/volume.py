"""An array on a grid: the engine's view of an image, which copies no voxel."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..errors import InputError
from .grid import Box, Grid, bounding_box, occupied_boxes

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Labels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Volume:
    """Voxels indexed (slice, row, column), with a fourth index if they have components. A 2D image has one slice."""

    array: NDArray[Any]
    grid: Grid
    owner: object = field(default=None, repr=False)  # keeps alive the memory that `array` looks at

    @classmethod
    def of(cls, image: Image) -> Volume:
        if isinstance(image, Volume):
            return image
        if not isinstance(image, sitk.Image):
            raise InputError(f"A {type(image).__name__} is not an image; give a SimpleITK image.")
        dimension = image.GetDimension()
        if dimension > 3:
            raise InputError("The image has four dimensions; give its phases as a list of 3D images.")
        to_world = np.eye(4)
        to_world[:dimension, :dimension] = np.reshape(image.GetDirection(), (dimension, -1)) * image.GetSpacing()
        to_world[:dimension, 3] = image.GetOrigin()
        array = sitk.GetArrayViewFromImage(image)
        array = array[np.newaxis] if dimension == 2 else array
        return cls(array, Grid(array.shape[:3], to_world[:, [2, 1, 0, 3]]), image)

    def to_image(self, dimension: int = 3) -> sitk.Image:
        array = self.array.astype(np.uint8) if self.array.dtype == bool else self.array
        image = sitk.GetImageFromArray(array[0] if dimension == 2 else array, isVector=array.ndim == 4)
        spacing = self.grid.spacing[::-1]
        image.SetSpacing(spacing[:dimension].tolist())
        image.SetOrigin(self.grid.to_world[:dimension, 3].tolist())
        image.SetDirection((self.grid.to_world[:3, 2::-1] / spacing)[:dimension, :dimension].ravel().tolist())
        return image

    def cropped(self, box: Box) -> Volume:
        return Volume(self.array[box], self.grid.cropped(box), self.owner)

    def trimmed(self) -> Volume | None:
        """The smallest part that holds every non-zero voxel, if there is one."""
        box = bounding_box(self.array)
        return None if box is None else self.cropped(box)

    def blocks(self) -> list[Volume]:
        """Parts that together hold every non-zero voxel, and little of the empty space between lesions far apart."""
        return [self.cropped(box) for box in occupied_boxes(self.array)]

    def reoriented(self, axes: tuple[int, ...], flipped: tuple[bool, ...]) -> Volume:
        """The same voxels in the same places, with the axes in another order and direction."""
        array = self.array.transpose(*axes, *range(3, self.array.ndim))
        to_world = self.grid.to_world[:, [*axes, 3]]
        for axis in np.flatnonzero(flipped).tolist():
            array = np.flip(array, axis)
            to_world[:, 3] += to_world[:, axis] * (array.shape[axis] - 1)
            to_world[:, axis] *= -1
        return Volume(array, Grid(array.shape[:3], to_world), self.owner)


type Image = sitk.Image | Volume
