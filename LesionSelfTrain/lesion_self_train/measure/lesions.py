"""The size and position of each lesion in a mask."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from ..image.grid import TOUCHING, Grid
from ..image.inputs import channels_of, mask_of
from ..image.resample import values_on
from ..image.volume import Image, Volume

_FEW_POINTS = 200  # comparing all their pairs is quicker than finding their hull


@dataclass(frozen=True)
class Lesion:
    """Lengths are in mm, from edge to edge. On a 2D image both diameters lie in its plane."""

    volume: float  # mm³
    voxels: int
    axial_diameter: float  # the longest within one of the most nearly axial slices
    longest_diameter: float
    centre: tuple[float, ...]  # of mass, in LPS
    mean_intensity: float
    mask: Volume = field(repr=False, compare=False)  # this lesion alone, on a grid that just holds it


def measure_lesions(mask: Image, image: Image) -> list[Lesion]:
    """Measure each connected part of `mask`, largest first. Intensities come from `image`, on whatever grid."""
    found, image = mask_of(mask, "lesions"), Volume.of(image)
    if found is None:
        return []
    numbers, _ = ndi.label(found.array, TOUCHING)
    lesions = [
        _measured(Volume(numbers[box] == number, found.grid.cropped(box)), image)
        for number, box in enumerate(ndi.find_objects(numbers), start=1)
    ]
    return sorted(lesions, key=lambda lesion: -lesion.voxels)


def mean_intensity(mask: Volume, image: Volume) -> float:
    """The mean over the mask and the image's components. Missing values are left out; NaN if all are missing."""
    values = np.concatenate([values_on(mask.grid, channel)[mask.array] for channel in channels_of(image)])
    known = values[np.isfinite(values)]
    return float(known.mean(dtype=np.float64)) if known.size else np.nan


def _measured(mask: Volume, image: Volume) -> Lesion:
    voxels, across = np.argwhere(mask.array), _slice_axis(mask.grid, image.grid)
    outlines = np.concatenate([_faces(mask, axis) for axis in range(3) if axis != across])
    surface = outlines if 1 in image.grid.shape else np.concatenate([outlines, _faces(mask, across)])
    slices = (outlines[outlines[:, across] == index] for index in range(mask.grid.shape[across]))
    return Lesion(
        volume=len(voxels) * mask.grid.voxel_volume,
        voxels=len(voxels),
        axial_diameter=max(_diameter(outline, mask.grid) for outline in slices),
        longest_diameter=_diameter(surface, mask.grid),
        centre=tuple(mask.grid.world_points(voxels.mean(axis=0)).tolist()),
        mean_intensity=mean_intensity(mask, image),
        mask=mask,
    )


def _slice_axis(grid: Grid, image: Grid) -> int:
    """The axis of `grid` that runs from foot to head, or through a 2D image."""
    normal = image.to_world[:3, image.shape.index(1)] if 1 in image.shape else np.array([0, 0, 1])
    return int(np.abs(normal @ grid.to_world[:3, :3] / grid.spacing).argmax())


def _faces(mask: Volume, axis: int) -> NDArray[np.float64]:
    """The middles of the voxel faces at which the mask starts or ends along an axis, as indices."""
    faces = np.argwhere(np.diff(mask.array, axis=axis, prepend=False, append=False)).astype(np.float64)
    faces[:, axis] -= 0.5
    return faces


def _diameter(indices: NDArray[np.float64], grid: Grid) -> float:
    if len(indices) > _FEW_POINTS:
        spanned = indices[:, np.ptp(indices, axis=0) > 0]
        indices = indices[ConvexHull(spanned, qhull_options="QJ").vertices]
    return float(pdist(grid.world_points(indices)).max())
