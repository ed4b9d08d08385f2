"""Organs with many lesions, and what fools a threshold. Lengths are in cm; the host is 0 and a typical lesion 1."""

from typing import NamedTuple

import torch
from torch import Tensor

from .canvas import Canvas
from .shapes import mixed, vessels


class Organ(NamedTuple):
    image: Tensor
    lesion: Tensor  # the share of each voxel
    depth: Tensor  # below the organ's surface
    clutter: Tensor  # about the level of its brightest healthy tissue


def brain(c: Canvas, brightness: Tensor) -> Organ:
    """As on FLAIR, the cortex and the scalp are bright and fluid dark."""
    radius = c.either(0.85, c.uniform(5.5, 8.5), c.uniform(2.5, 5))
    depth = c.ellipsoid(_in_plane(c, (radius - c.uniform(-0.5, 6)).clip(min=0)), radius, 0.08) + 0.15 * c.field(2)
    sigma, reach = c.uniform(0.32, 0.7), c.uniform(1.3, 3.6) + 0.7 * c.field(1.2)
    to_sulcus = 1.4 * sigma * c.field(sigma).abs() + 0.6 * (depth - reach).clip(min=0)
    fissure = sum(x * way for x, way in zip(c.x, _in_plane(c, 1), strict=True)) + c.normal(2) + 0.12 * c.field(0.6)
    fissure = fissure.abs() + 0.6 * (depth - c.uniform(2.5, 8)).clip(min=0)
    to_fluid = to_sulcus.minimum(fissure).minimum(depth) - c.uniform(-0.03, 0.17) - 0.06 * c.field(0.7)
    white = to_fluid - c.either(0.7, c.uniform(0.2, 0.38), c.uniform(0.3, 0.55))

    centre = _in_plane(c, c.uniform(0, 2.5))
    cavity = torch.maximum(*(c.ellipsoid(_near(c, centre, 1), c.uniform(0.4, 1.5), 0.5) for _ in range(2)))
    cavity = (cavity + 0.15 * c.field(0.7)).minimum(depth - 2.2) - 9 * c.chance(0.25)
    fluid, clutter = -c.log_uniform(0.7, 3), c.uniform(0.1, 0.75)
    cortex = clutter + (0.05 + c.uniform(0.1, 0.3) * clutter) * c.fractal(1.2, 4)
    limbic = c.inside(c.field(c.uniform(0.5, 1.2)) - c.uniform(0.3, 1.8), 0.3)  # the brightest grey matter
    cortex = mixed(cortex, 1, c.uniform(0.2, 0.85) * limbic)
    nuclei = c.inside(c.fractal(c.uniform(0.7, 1.6), 2) - c.uniform(0, 2), c.uniform(0.08, 0.3))
    image = c.uniform(0.04, 0.15) * c.fractal(1.2, 4)
    image = mixed(image, cortex * c.uniform(-0.3, 1.5).clip(max=1.1), nuclei)
    image = mixed(image, cortex, c.inside(-white, c.uniform(0.01, 0.08)))
    lining = c.ridge(cavity + 0.05, c.uniform(0.04, 0.12)) * c.uniform(0, brightness) * (1 + 0.45 * c.field(0.6))

    beside_ventricle = c.uniform(0, 2) * (cavity.clip(max=0) / c.uniform(0.3, 1.2)).exp()
    plaques = (c.fractal(c.uniform(0.4, 0.9), 2) + beside_ventricle - c.uniform(1.4, 3.6)) * 0.3
    confluent = cavity + c.uniform(0.3, 1.4) + c.uniform(0.25, 0.6) * c.fractal(0.6, 2) - 9 * c.chance(0.75)
    ovoid = [c.log_uniform(0.75, 1.7) for _ in c.axes]
    foci = (c.field(c.uniform(0.11, 0.26), ovoid) - c.uniform(2.2, 4)) * 0.12
    plaques = plaques.maximum(0.6 * confluent)
    lesions = plaques.maximum(foci).maximum(_masses(c, 0.1, 0.6, 0.45) - 9 * c.chance(0.4))
    lesions = lesions.minimum(white + c.uniform(0, 0.15)).minimum(-cavity).minimum(depth - c.uniform(0.3, 1.6))
    image = image + lining + c.uniform(0, 0.3) * c.inside(plaques + 0.25, 0.12) * c.inside(white)
    image = _with_lesions(c, image, lesions, c.uniform(0.01, 0.06), clutter, brightness)

    septum = c.ridge(fissure.minimum((c.field(1.5) * 2).abs()), 0.08) * c.chance(0.6)
    plexus = c.inside(c.field(0.25) - c.uniform(0.8, 2.5), 0.2) * c.inside(cavity - 0.15)
    image = mixed(image, mixed(fluid, c.uniform(0, 1.2 * brightness), septum.maximum(plexus)), c.inside(cavity, 0.02))
    sulci = c.inside(-to_fluid, 0.02) * c.either(0.65, 1.0, c.uniform(0, 0.4))  # a young brain's are closed
    image = mixed(image, fluid * c.uniform(0.7, 1), sulci)
    image = mixed(image, c.uniform(0.5, 1.5), vessels(c, 0.06, c.chance(0)) * c.inside(0.1 - to_fluid) * c.chance(0.4))
    skull = c.uniform(0.25, 1.1) + 0.1 * c.field(1.5)
    marrow = c.ridge(depth + skull / 2, 0.13) * c.uniform(0, 1) * torch.sigmoid(2 * c.field(0.8))
    scalp = c.inside(-depth - skull, 0.03) * c.inside(depth + skull + c.either(0.55, c.uniform(0.3, 1), 9), 0.03)
    fat = c.uniform(0, 2.5) + c.uniform(0.2, 1.2) * c.fractal(c.uniform(0.3, 0.9), 2)
    face = c.inside(c.fractal(c.uniform(0.4, 0.9), 2) - c.uniform(-0.3, 1), 0.15) * c.inside(-depth - skull / 2)
    head = mixed(1.15 * fluid, fat.maximum(fluid), (scalp + marrow + face * c.chance(0.4)).clip(max=1) * c.chance(0.7))
    return Organ(mixed(image, head, c.inside(-depth)), c.inside(lesions), depth, clutter)


def soft_tissue(c: Canvas, brightness: Tensor) -> Organ:
    """A lung inside its wall, a breast or a liver inside skin and air, or a plain phantom."""
    radius, plain = c.log_uniform(3, 14), c.chance(0.2)
    depth = c.ellipsoid(_in_plane(c, (radius - c.uniform(0, 7)).clip(min=0)), radius, 0.12)
    depth = depth + c.uniform(0, 0.5) * c.field(1.5) * ~plain + 99 * c.chance(torch.where(plain, 0.6, 0.1))
    image = c.log_uniform(0.02, 0.15) * c.fractal(1.5, 4) * ~plain
    gland = torch.sigmoid((c.fractal(c.log_uniform(0.25, 0.9)) + c.field(2) - c.uniform(0.3, 2)) * c.log_uniform(2, 8))
    clutter = c.chance(0.45) * c.uniform(0.15, 0.6) * ~plain
    image = image + clutter * gland
    for calibre in (c.uniform(0.03, 0.08), c.uniform(0.06, 0.15), c.uniform(0.1, 0.3)):
        image = mixed(image, c.uniform(0.8, 1.25), vessels(c, calibre, c.chance(0)) * c.chance(0.75))
    wall = c.chance(0.5) & ~plain
    lesions = _masses(c, 0.1, 1.1).maximum(_masses(c, 0.1, 0.5)) + c.uniform(0, 0.08) * c.field(0.2) * ~plain
    lesions = lesions.minimum(depth)
    image = _with_lesions(c, image, lesions, c.uniform(0, 0.04) * ~plain, clutter, brightness)
    others = c.uniform(0, 0.4) * c.fractal(0.8, 2) + c.uniform(0, 1) * c.inside(c.field(0.6) - 1.3, 0.1)
    rim = c.inside(c.uniform(0.1, 0.3) - (depth + c.uniform(0.1, 0.8)).abs()) * c.chance(0.6)
    beyond = torch.where(wall, c.uniform(0.8, 1.2) + others, mixed(-c.log_uniform(0.1, 2), c.uniform(0.4, 1.5), rim))
    return Organ(mixed(image, beyond, c.inside(-depth)), c.inside(lesions), depth, clutter * c.uniform(0.2, 1))


def _with_lesions(
    c: Canvas, host: Tensor, depth: Tensor, fading: Tensor, clutter: Tensor, brightness: Tensor
) -> Tensor:
    """Small lesions are fainter, and large ones may have a dark centre."""
    level = 1 + c.uniform(0, 0.22) * c.field(0.8).clip(-2, 2) + c.uniform(0, 0.1) * c.field(0.15)
    level = level * mixed(c.uniform(0.45, 1), c.uniform(0.9, 1.3), (depth / 0.25).clip(0, 1))
    level = mixed(clutter, brightness, level)
    level = level - c.chance(0.15) * c.uniform(0, 1.3) * c.inside(depth - c.uniform(0.25, 0.5), 0.05)
    return mixed(host, level, c.inside(depth, fading))


def _masses(c: Canvas, smallest: float, largest: float, elongated: float = 0.25) -> Tensor:
    elongation, depths = c.uniform(0, elongated), []
    for _ in range(3):
        radius = c.log_uniform(smallest, largest)
        centre = [c.normal(0.6) * radius, c.uniform(-4, 4), c.uniform(-4, 4)]
        depths.append(c.ellipsoid(centre, radius, elongation) - 9 * c.chance(0.3))
    return torch.stack(depths).amax(0)


def _in_plane(c: Canvas, length: Tensor | float) -> list[Tensor]:
    """A direction that leans less often across the slices than along them."""
    direction = torch.stack([c.normal(0.5), c.normal(), c.normal()])
    return list(length * direction / direction.norm(dim=0))


def _near(c: Canvas, point: list[Tensor], spread: float) -> list[Tensor]:
    return [at / (3 if axis == 0 else 1) + c.normal(spread / (2 if axis == 0 else 1)) for axis, at in enumerate(point)]
