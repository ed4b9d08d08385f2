"""Lesions as MRI, CT, PET and mammography show them. The host tissue is about 0, and the lesion about 1."""

import torch
from torch import Tensor

from .canvas import Canvas
from .shapes import Scene, lesion_depth, mixed, neighbours, vessels


def radiology(c: Canvas) -> Scene:
    kind = c.uniform()
    plain, quiet, brain = kind < 0.13, kind < 0.42, kind > 0.74  # a phantom; a lung; the rest are glands
    roughness = c.either(torch.where(plain, 0.6, 0.06), c.uniform(0, 0.02), c.uniform(0.03, 0.36))
    depth = lesion_depth(c, roughness)
    ragged = c.chance(0.2 if len(c.shape) == 2 else 0.04) & (
        roughness > 0.03
    )  # strands and clumps, as of enhancement that forms no mass
    gaps = 0.2 * (c.field(c.log_uniform(0.09, 0.22)) + c.uniform(0, 0.9)) + c.uniform(0.1, 0.5) * depth
    depth = depth.minimum(gaps + 9 * ~ragged)
    radius = torch.where(brain, c.log_uniform(1.6, 4), c.log_uniform(2.5, 10))
    to_surface = (radius - c.either(0.6, c.uniform(0.45, 1.5), c.uniform(1, radius))).clip(min=0)
    organ = c.ellipsoid(c.direction(to_surface), radius, 0.06) + c.uniform(0, 0.05) * radius * c.field(radius / 4)
    organ = organ + 99 * (plain | c.chance(torch.where(brain, 0.15, 0.45)))
    wall = (
        c.chance(torch.where(quiet, 0.85, 0.2)) & ~brain
    )  # the organ ends at tissue like the lesion, as a lung does; otherwise mostly in air
    depth = torch.minimum(depth, organ + wall * c.uniform(0, 0.3))

    fading = c.either(torch.where(plain, 0.9, 0.65), c.log_uniform(0.003, 0.04), c.log_uniform(0.03, 0.13))
    shown = c.inside(depth - c.uniform(0, 1.3) * fading, fading * (c.uniform(0, 0.7) * c.field(0.5)).exp())
    host = _host(c, depth, organ, quiet, brain) * torch.where(plain, c.uniform(-0.1, 0.15).clip(min=0), 1)
    interior = mixed(_interior(c, depth, quiet), 1, plain * c.uniform(0.7, 1.3).clip(max=1))
    image = mixed(host, interior + c.chance(0.35) * c.uniform() * host, shown)
    spicules = c.ridge(c.field(c.uniform(0.15, 0.4)), 0.2) * c.inside(depth + c.uniform(0, 0.4), 0.12)
    glow = c.inside(depth + c.uniform(0.1, 0.5), c.uniform(0.05, 0.25))  # oedema that the rater leaves out
    around = c.chance(roughness) * c.uniform(0.3, 0.8) * spicules + c.chance(0.15) * c.uniform(0.05, 0.35) * glow
    image = image + around * (1 - shown) * ~plain

    air = torch.where(brain, -c.uniform(0.6, 3.5), c.either(0.85, -c.log_uniform(0.15, 2), c.log_uniform(1.3, 3)))
    layers = torch.sin(organ * c.log_uniform(2, 12) + c.field(1)) * (organ > -c.uniform(0.2, 2))
    beyond = torch.where(wall, c.uniform(0.75, 1.3), air) + c.chance(0.45) * c.uniform(0, 0.9) * (layers > 0.5)
    outside = c.inside(-organ) * (1 - wall * shown)
    generosity = (6 * roughness + 8 * (fading - 0.02).clip(min=0)).clip(max=1)
    # Raters draw furthest out in a volume, and where nothing beside the lesion could be taken in by mistake.
    generous = torch.where(quiet, c.uniform(0.8, 1.2), c.uniform(0.2, 0.75))
    generosity = generosity * (c.uniform(0, 0.55) if len(c.shape) == 2 else generous)
    generosity = generosity * torch.where(ragged, 0.4, 1)
    smoothing = c.either(0.5, 0.0, c.uniform(0, 0.13)) * generosity
    image = mixed(image, beyond, outside) * c.either(0.85, 1.0, -1.0)
    return Scene(image, c.inside(depth), smoothing, generosity)


def _host(c: Canvas, depth: Tensor, organ: Tensor, quiet: Tensor, brain: Tensor) -> Tensor:
    host = c.log_uniform(0.015, 0.3) * c.fractal(c.log_uniform(0.3, 3), 4) * torch.where(quiet, 0.4, 1)
    for _ in range(2):
        tissue = c.inside(c.fractal(c.log_uniform(0.5, 3), 2) - c.uniform(0, 1.2), c.log_uniform(0.02, 0.4))
        host = host + c.chance(torch.where(quiet, 0.1, 0.4)) * c.normal(0.3) * tissue
    stretch = [c.log_uniform(0.6, 2) for _ in c.axes]
    gland = c.fractal(c.log_uniform(0.12, 0.7), 3, stretch) + c.uniform(0, 1) * c.field(1.5)
    gland = torch.sigmoid((gland - c.uniform(-0.6, 1.3)) * c.log_uniform(1.5, 8))
    disc = c.ellipsoid(c.direction(c.uniform(0, 1.5)), c.either(0.6, c.uniform(2.5, 5), 99))  # fat lies all around it
    gland = gland * c.inside(disc, 0.3) * (1 + c.uniform(0, 0.4) * c.field(0.5))
    host = host + (c.chance(0.9) & ~quiet & ~brain) * c.uniform(0.2, 0.7) * gland

    # A brain: bright cortex around dark sulci, and ventricles, all pushed aside by the lesion.
    sigma = c.log_uniform(0.1, 0.45)
    sulci = c.field(sigma).abs() * sigma + 0.12 * (organ - c.uniform(0.2, 1.5)).clip(min=0) + (depth + 0.25).clip(min=0)
    fluid = -c.log_uniform(0.3, 2.5)
    folds = c.uniform(0.1, 0.55) * c.ridge(sulci, 0.45 * sigma) + fluid * c.ridge(sulci, c.uniform(0.02, 0.14) * sigma)
    ventricle = c.ellipsoid(c.direction(c.uniform(1, 2.2)), c.uniform(0.2, 0.7), 0.45)
    host = mixed(host + brain * folds, fluid, c.inside(ventricle) * brain)

    tubes = vessels(c, c.log_uniform(0.04, 0.25), c.chance(0.6)) * c.chance(torch.where(brain, 0.1, 0.6))
    host = mixed(host, c.uniform(0.5, 1.25), tubes)
    return mixed(host, c.uniform(0.5, 1.2), neighbours(c))


def _interior(c: Canvas, depth: Tensor, quiet: Tensor) -> Tensor:
    """Even or mottled, with a necrotic or a denser core, or in parts of different brightness."""
    level = 1 + c.log_uniform(0.02, 0.38) * c.fractal(c.log_uniform(0.1, 0.7))
    uneven = c.uniform(0.03, 0.3) * c.fractal(0.4)
    core = c.inside(depth - c.uniform(0.15, 0.6) + uneven, c.log_uniform(0.01, 0.2))
    kind, pale = c.uniform(), c.uniform(torch.where(quiet, 0.25, 0.5), 0.75)
    level = level - (kind < 0.35) * c.log_uniform(0.2, 1.2) * core
    level = level * mixed(torch.where(kind > torch.where(quiet, 0.6, 0.85), pale, 1), 1.1, core)
    inner = c.inside(c.field(c.log_uniform(0.1, 0.5)) - c.uniform(0.2, 1.5), 0.15) * c.inside(depth - 0.12, 0.04)
    return level + c.chance(0.3) * c.normal(0.5) * inner
