"""A spiculated mass that enhances unevenly and washes out, and the parenchyma that enhances beside it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi

from ..image.volume import Floats, Mask
from . import tissues
from .chest import Breast
from .space import GRID, Point, box_around, coordinates, ellipsoid, random_field, soft_step

_UNENHANCED = 215
_EDGE = 1.5  # mm


@dataclass(frozen=True)
class Mass:
    """Where the lesion lies, and its mean radius in mm."""

    centre: Point
    radius: float

    @classmethod
    def drawn(cls, random: np.random.Generator, breast: Breast) -> "Mass":
        return cls(breast.gland_centre + breast.gland_radii * random.uniform(-0.3, 0.3, 3), random.uniform(9, 13.5))


def direction(random: np.random.Generator, flatness: float = 1) -> Point:
    """A unit vector, which a `flatness` above 1 keeps near the axial plane."""
    vector = random.standard_normal(3) / [flatness, 1, 1]
    return vector / np.linalg.norm(vector)


def add_neighbour(signal: Floats, random: np.random.Generator, mass: Mass) -> None:
    """Parenchyma that touches the mass and is as bright as its duller parts, but goes on enhancing."""
    radii = mass.radius * random.uniform(0.55, 0.8, 3)
    centre = mass.centre + direction(random, flatness=4) * (mass.radius + 0.7 * radii.mean())
    box = box_around(centre, 1.9 * radii)
    depth = 1 - ellipsoid(centre, radii, box) + 0.7 * random_field(random, (6, 7, 4), box)
    tissues.blend(signal, box, soft_step(depth, 1.2), tissues.ENHANCING_GLAND)


def add_mass(signal: Floats, random: np.random.Generator, mass: Mass) -> Mask:
    """Draw the mass, and return the voxels that are mostly lesion."""
    box = box_around(mass.centre, 2.2 * mass.radius)
    offsets = np.stack(np.broadcast_arrays(*coordinates(box)), axis=-1) - mass.centre.astype(np.float32)
    long_axis = direction(random)
    squeezed = offsets * 1.08 - random.uniform(0.1, 0.35) * (offsets @ long_axis)[..., np.newaxis] * long_axis
    depth = mass.radius * (1 + 0.09 * random_field(random, mass.radius, box)) - np.linalg.norm(squeezed, axis=-1)
    core = soft_step(depth - 0.6 * mass.radius + 1.5 * random_field(random, 6, box), 3)
    for _ in range(random.integers(12, 18)):
        depth = np.maximum(depth, _spicule(offsets, direction(random, 1.6), mass.radius * random.uniform(1.5, 2.1)))
    fraction = soft_step(depth, _EDGE)
    uneven = 1 + 0.15 * random_field(random, 7, box) + 0.07 * random_field(random, 3, box)
    early = _UNENHANCED * random.uniform(1.5, 1.9) * uneven * (1 - random.uniform(0.3, 0.55) * core)
    late = early * (random.uniform(0.6, 0.75) + 0.4 * core)
    tissues.blend(signal, box, fraction, _UNENHANCED + np.stack([np.zeros_like(early), early, late]))
    truth = np.zeros(GRID.shape, bool)
    pieces, _ = ndi.label(fraction >= 0.5)  # the tip of a spicule can break off
    truth[box] = pieces == pieces.flat[depth.argmax()]
    return truth


def _spicule(offsets: Floats, heading: Point, length: float) -> Floats:
    """The depth under the surface of a thin cone that starts at the centre."""
    along = offsets @ heading
    across = np.linalg.norm(offsets - along.clip(0, length)[..., np.newaxis] * heading, axis=-1)
    return np.asarray(0.2 * (length - along.clip(0, length)) - across, np.float32)
