"""The size and position of each lesion in a mask."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..features.diameter import diameter, outer_faces
from ..image.grid import Grid
from ..image.inputs import channels_of, mask_of
from ..image.parts import parts_of
from ..image.resample import values_on
from ..image.volume import Image, Volume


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


type NamedMask = tuple[str, Volume]


def lesions_of(masks: Mapping[str, Image], split: bool | None = None) -> list[NamedMask]:
    """The lesions in some segments or labels, with their names.

    Each mask is one lesion, unless it is `split` into its connected parts, largest first. By default a lone mask is,
    since nothing else tells its lesions apart. One that is named like "Lesion 1" has been told apart already.
    """
    found = {name: part for name, mask in masks.items() if (part := mask_of(mask, "lesions"))}
    if split is None:
        split = len(found) == 1 and not re.fullmatch(r"Lesion \d+", next(iter(found)))
    if not split:
        return list(found.items())
    lesions = []
    for name, mask in found.items():
        parts, name = parts_of(mask), "Lesion" if name.isdecimal() and len(found) == 1 else name
        alone = len(parts) == 1 and name != "Lesion"
        lesions += [(name if alone else f"{name} {number}", part) for number, part in enumerate(parts, start=1)]
    return lesions


def measure_lesions(mask: Image, image: Image) -> list[Lesion]:
    """Measure each connected part of `mask`, largest first. Intensities come from `image`, on whatever grid."""
    found, image = mask_of(mask, "lesions"), Volume.of(image)
    return [measure_lesion(part, image) for part in parts_of(found)] if found else []


def mean_intensity(mask: Volume, image: Volume) -> float:
    """The mean over the mask and the image's components. Missing values are left out; NaN if all are missing."""
    values = np.concatenate([values_on(mask.grid, channel)[mask.array] for channel in channels_of(image)])
    known = values[np.isfinite(values)]
    return float(known.mean(dtype=np.float64)) if known.size else np.nan


def measure_lesion(mask: Volume, image: Volume) -> Lesion:
    """All of a boolean mask, as one lesion."""
    voxels, across = np.argwhere(mask.array), _slice_axis(mask.grid, image.grid)
    outlines = np.concatenate([outer_faces(mask.array, axis) for axis in range(3) if axis != across])
    surface = outlines if 1 in image.grid.shape else np.concatenate([outlines, outer_faces(mask.array, across)])
    outlines = outlines[np.argsort(outlines[:, across], kind="stable")]
    slices = np.split(outlines, np.flatnonzero(np.diff(outlines[:, across])) + 1)
    return Lesion(
        volume=len(voxels) * mask.grid.voxel_volume,
        voxels=len(voxels),
        axial_diameter=max(diameter(outline, mask.grid) for outline in slices),
        longest_diameter=diameter(surface, mask.grid),
        centre=tuple(mask.grid.world_points(voxels.mean(axis=0)).tolist()),
        mean_intensity=mean_intensity(mask, image),
        mask=mask,
    )


def _slice_axis(grid: Grid, image: Grid) -> int:
    """The axis of `grid` that runs from foot to head, or through a 2D image."""
    normal = image.to_world[:3, image.shape.index(1)] if 1 in image.shape else np.array([0, 0, 1])
    return int(np.abs(normal @ grid.to_world[:3, :3] / grid.spacing).argmax())
