"""The healthy patient: chest wall, lungs, heart, and two breasts with their glands."""

from dataclasses import dataclass

import numpy as np

from ..image.volume import Floats
from . import tissues
from .space import GRID, Point, box_around, coordinates, ellipsoid, random_field, soft_step

_ENDLESS = 1e4  # the radius of what runs through every slice
_BACKWARDS: Point = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Breast:
    """An ellipsoid whose back lies in the chest."""

    centre: Point
    radii: Point

    @classmethod
    def drawn(cls, random: np.random.Generator, side: int) -> "Breast":
        return cls(np.array([0, -42, side * 76.0]), np.array([68, 98, 58]) * random.uniform(0.96, 1.04, 3))

    @property
    def nipple(self) -> Point:
        return self.centre - self.radii * _BACKWARDS

    @property
    def gland_centre(self) -> Point:
        return self.centre - 0.52 * self.radii * _BACKWARDS

    @property
    def gland_radii(self) -> Point:
        return self.radii * [0.6, 0.46, 0.62]


def chest_signal(random: np.random.Generator, breasts: list[Breast]) -> Floats:
    """Indexed (phase, slice, row, column)."""
    wobble = random_field(random, 30)
    torso = ellipsoid((0, 36, 0), (400, 88, 152)) + 0.008 * wobble
    outline = np.exp(-5 * torso)  # summed like this, the shapes meet in a smooth fold
    for breast in breasts:
        outline += np.exp(-5 * (ellipsoid(breast.centre, breast.radii) + 0.012 * wobble))
        outline += np.exp(-5 * ellipsoid(breast.nipple, (6, 6, 6)).clip(max=10))
    body = np.log(outline + 1e-9) / -5
    cage = torso < 0.68
    z, y, _ = coordinates()
    ribs = (np.abs(torso - 0.73) < 0.03) & (np.sin((z + 0.35 * y) / 4.2) > 0.2)
    heart = ellipsoid((-8, 6, 20), (52, 40, 54)) + 0.06 * wobble
    ventricles = ellipsoid((-8, 10, 40), (38, 23, 23)), ellipsoid((-8, 2, -9), (38, 28, 19))
    layers = [
        (body < 1, tissues.SKIN),
        (body < 0.95, tissues.FAT),
        (torso < 0.86, tissues.MUSCLE),
        (ribs | (ellipsoid((0, -41, 0), (_ENDLESS, 5, 14)) < 1), tissues.BONE),
        (cage, tissues.LUNG),
        (cage & (ellipsoid((0, 40, 2), (_ENDLESS, 80, 20)) < 1 + 0.2 * wobble), tissues.FAT),
        (cage & (ellipsoid((-66, 34, -56), (46, 66, 70)) < 1), tissues.LIVER),
        (cage & (heart < 1), tissues.MYOCARDIUM),
        (np.minimum(*ventricles) < 1 + 0.15 * wobble, tissues.BLOOD),
        (ellipsoid((0, 106, 0), (_ENDLESS, 12, 52)) < 1, tissues.MUSCLE),
        (ellipsoid((0, 84, 0), (_ENDLESS, 15, 17)) < 1, tissues.BONE),
        (ellipsoid((0, 62, 20), (_ENDLESS, 11, 11)) < 1, tissues.BLOOD),
    ]
    labels = np.zeros(GRID.shape, np.uint8)
    for label, (inside, _) in enumerate(layers, start=1):
        np.copyto(labels, label, where=inside)
    signal = np.array([tissues.AIR, *(tissue for _, tissue in layers)], np.float32).T.take(labels, axis=1)
    for breast in breasts:
        _add_gland(signal, random, breast, free=(body < 0.95) & (torso > 0.95))
    signal *= 1 + 0.05 * random_field(random, 6)
    return signal


def _add_gland(signal: Floats, random: np.random.Generator, breast: Breast, free: np.ndarray) -> None:
    """Strands that run towards the nipple, parts of which take up contrast."""
    box = box_around(breast.gland_centre, 1.4 * breast.gland_radii)
    density = 1.7 - 2 * ellipsoid(breast.gland_centre, breast.gland_radii, box)
    strands = 0.7 * random_field(random, (7, 13, 5), box) + 0.4 * random_field(random, 3, box)
    gland = soft_step(density.clip(max=0.6) + strands, 0.8) * soft_step(density + 1.8, 0.8) * free[box]
    tissues.blend(signal, box, gland, tissues.GLAND)
    uptake = random_field(random, 9, box) + 0.5 * random_field(random, 3.5, box)
    tissues.blend(signal, box, gland * soft_step(uptake - 0.9, 1.6), tissues.ENHANCING_GLAND)
