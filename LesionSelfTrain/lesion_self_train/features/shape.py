"""A lesion's shape, as the IBSI reference manual, arXiv:1612.07003, defines it under "Morphological features"."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage.measure import find_contours, marching_cubes, mesh_surface_area

from ..image.volume import Volume
from .diameter import diameter, outer_faces

Doubles = NDArray[np.float64]


def shape_features(mask: Volume, values: Doubles) -> dict[str, float]:
    """V and A are those of the marching-cubes mesh. `values` are the intensities of the mask's voxels, in order.

    The axes are 4 √λ, for the eigenvalues λ of the voxel positions' covariance. What is undefined is NaN.
    """
    axes = mask.grid.to_world[:3, :3]
    corners, triangles, _, _ = marching_cubes(np.pad(mask.array, 1).astype(np.float32), 0.5)
    corners = corners @ axes.T
    first, second, third = corners[triangles.T]
    volume = abs(np.einsum("ij,ij->", first, np.cross(second, third))) / 6
    area = mesh_surface_area(corners, triangles)
    hull = ConvexHull(np.concatenate([outer_faces(mask.array, axis) for axis in range(3)]) @ axes.T)
    points = np.argwhere(mask.array) @ axes.T
    major, minor, least = _axis_lengths(points)
    sphericity = np.cbrt(36 * np.pi * volume**2) / area
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "volume_mesh": volume,
            "volume_voxel_counting": len(points) * mask.grid.voxel_volume,
            "surface_area_mesh": area,
            "surface_to_volume_ratio": area / volume,
            "compactness_1": volume / np.sqrt(np.pi * area**3),
            "compactness_2": sphericity**3,
            "spherical_disproportion": 1 / sphericity,
            "sphericity": sphericity,
            "asphericity": 1 / sphericity - 1,
            "centre_of_mass_shift": _centre_shift(points, values),
            "maximum_3d_diameter": pdist(hull.points[hull.vertices]).max(),
            "major_axis_length": major,
            "minor_axis_length": minor,
            "least_axis_length": least,
            "elongation": minor / major,
            "flatness": least / major,
            "volume_density_convex_hull": volume / hull.volume,
            "area_density_convex_hull": area / hull.area,
        }


def flat_shape_features(mask: Volume, across: int) -> dict[str, float]:
    """The like in the plane of a 2D image, for which IBSI defines none. The circularity is 4 π A / perimeter²."""
    plane = [axis for axis in range(3) if axis != across]
    axes = mask.grid.to_world[:3, plane]
    outlines = [line @ axes.T for line in find_contours(np.pad(mask.array.squeeze(across), 1), 0.5, "high")]
    area = float(np.linalg.norm(sum(np.cross(line[:-1], line[1:]).sum(axis=0) for line in outlines))) / 2
    perimeter = sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in outlines)
    major, minor, _ = _axis_lengths(np.argwhere(mask.array)[:, plane] @ axes.T)
    return {
        "area_2d": area,
        "perimeter_2d": perimeter,
        "circularity_2d": 4 * np.pi * area / perimeter**2,
        "maximum_diameter_2d": diameter(np.concatenate([outer_faces(mask.array, axis) for axis in plane]), mask.grid),
        "major_axis_length_2d": major,
        "minor_axis_length_2d": minor,
        "elongation_2d": minor / major if major else np.nan,
    }


def _axis_lengths(points: Doubles) -> Doubles:
    covariance = np.cov(points.T) if len(points) > 1 else np.zeros((3, 3))
    return np.asarray(4 * np.sqrt(np.linalg.eigvalsh(covariance)[::-1].clip(0)))


def _centre_shift(points: Doubles, values: Doubles) -> float:
    known = np.isfinite(values)
    weights = np.where(known, values, 0) / values[known].sum() - 1 / len(points)
    return float(np.linalg.norm(weights @ points))
