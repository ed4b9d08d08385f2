"""Vessels that wander through the breasts and past the lesion."""

import numpy as np
from scipy import ndimage as ndi
from scipy.spatial import KDTree

from ..image.volume import Floats
from . import tissues
from .chest import Breast
from .lesion import Mass, direction
from .space import GRID, Point, index_of, position_of, soft_step

_STEP = 0.5  # mm
_WANDERING = 9  # in each breast


def add_vessels(signal: Floats, random: np.random.Generator, breasts: list[Breast], mass: Mass) -> None:
    for breast in breasts:
        for _ in range(_WANDERING):
            through = breast.gland_centre + direction(random) * breast.gland_radii * random.uniform(0.7, 1.25)
            _draw(signal, _course(random, through, direction(random, 3)), random.uniform(0.6, 1.1), breasts)
    outwards = direction(random, flatness=8)
    feeding = _course(random, mass.centre + outwards * mass.radius, outwards)
    _draw(signal, feeding[len(feeding) // 2 :], 1.3, breasts)
    aside = direction(random, flatness=8)
    passing = _course(random, mass.centre + aside * (mass.radius + 4), np.cross(aside, [1, 0, 0]))
    _draw(signal, passing, 1.2, breasts)


def _course(random: np.random.Generator, middle: Point, heading: Point) -> Point:
    """Points along 100 mm of a winding line."""
    turns = ndi.gaussian_filter1d(random.standard_normal((int(100 / _STEP), 3)), 10, axis=0)
    steps = heading + turns * [1, 3, 3]
    points = np.cumsum(_STEP * steps / np.linalg.norm(steps, axis=1, keepdims=True), axis=0)
    return np.asarray(points - points[len(points) // 2] + middle)


def _draw(signal: Floats, points: Point, radius: float, breasts: list[Breast]) -> None:
    """Draw the part of a vessel that lies under the skin and in front of the chest wall."""
    in_breast = [(((points - each.centre) / each.radii) ** 2).sum(axis=1) < 0.85 for each in breasts]
    points = points[np.any(in_breast, axis=0) & (points[:, 1] < breasts[0].centre[1] - 6)]
    reach = np.indices((3, 5, 5)).reshape(3, -1).T - (1, 2, 2)
    near = (np.rint(index_of(points[::2])).astype(int)[:, np.newaxis] + reach).reshape(-1, 3)
    voxels = np.unravel_index(np.unique(np.ravel_multi_index(tuple(near.T), GRID.shape, mode="clip")), GRID.shape)
    distance, _ = KDTree(points).query(position_of(np.transpose(voxels)))
    tissues.blend(signal, voxels, soft_step(radius - distance, 1.6), tissues.BLOOD)
