"""Lesions as MRI, CT, PET and mammography show them. The host tissue is about 0, and the lesion about 1."""

import torch
from torch import Tensor

from .canvas import Canvas
from .shapes import Scene, lesion_depth, mixed, neighbours, vessels


def radiology(c: Canvas) -> Scene:
    roughness = c.either(0.12, c.uniform(0, 0.02), c.uniform(0.03, 0.36))
    depth = lesion_depth(c, roughness)
    ragged = c.chance(0.14) & (roughness > 0.03)  # strands and clumps, as of enhancement that forms no mass
    gaps = 0.2 * (c.field(c.log_uniform(0.09, 0.22)) + c.uniform(0, 0.9)) + c.uniform(0.1, 0.5) * depth
    depth = depth.minimum(gaps + 9 * ~ragged)
    radius = c.log_uniform(1.5, 10)
    to_surface = (radius - c.either(0.6, c.uniform(0.45, 1.5), c.uniform(1, radius))).clip(min=0)
    organ = c.ellipsoid(c.direction(to_surface), radius, 0.06) + c.uniform(0, 0.05) * radius * c.field(radius / 4)
    organ = organ + 99 * c.chance(0.4)
    wall = c.chance(0.35)  # the organ ends at tissue like the lesion, as a lung does; otherwise mostly in air
    depth = torch.minimum(depth, organ + wall * c.uniform(0, 0.3))

    fading = c.either(0.65, c.log_uniform(0.003, 0.04), c.log_uniform(0.03, 0.13))
    shown = c.inside(depth - c.uniform(0, 1.3) * fading, fading * (c.uniform(0, 0.7) * c.field(0.5)).exp())
    host = _host(c, depth, organ)
    image = mixed(host, _interior(c, depth) + c.chance(0.35) * c.uniform() * host, shown)
    spicules = c.ridge(c.field(c.uniform(0.15, 0.4)), 0.2) * c.inside(depth + c.uniform(0, 0.4), 0.12)
    glow = c.inside(depth + c.uniform(0.1, 0.5), c.uniform(0.05, 0.25))  # oedema that the rater leaves out
    around = c.chance(roughness) * c.uniform(0.3, 0.8) * spicules + c.chance(0.15) * c.uniform(0.05, 0.35) * glow
    image = image + around * (1 - shown)

    air = c.either(0.88, -c.log_uniform(0.15, 4), c.log_uniform(1.3, 3))
    layers = torch.sin(organ * c.log_uniform(2, 12) + c.field(1)) * (organ > -c.uniform(0.2, 2))
    beyond = torch.where(wall, c.uniform(0.75, 1.3), air) + c.chance(0.45) * c.uniform(0, 0.9) * (layers > 0.5)
    outside = c.inside(-organ) * (1 - wall * shown)
    generosity = (6 * roughness + 8 * (fading - 0.02).clip(min=0)).clip(max=1)
    # Outlines drawn slice by slice through a volume lie further out than those drawn on one picture.
    generosity = generosity * (c.uniform(0.2, 1) if len(c.shape) == 2 else c.uniform(0.65, 1.15))
    generosity = generosity * torch.where(ragged, 0.4, 1)
    smoothing = c.either(0.5, 0.0, c.uniform(0, 0.13)) * generosity
    image = mixed(image, beyond, outside) * c.either(0.85, 1.0, -1.0)
    return Scene(image, c.inside(depth), smoothing, generosity)


def _host(c: Canvas, depth: Tensor, organ: Tensor) -> Tensor:
    host = c.log_uniform(0.015, 0.33) * c.fractal(c.log_uniform(0.3, 3), 4)
    for _ in range(2):
        tissue = c.inside(c.fractal(c.log_uniform(0.5, 3), 2) - c.uniform(0, 1.2), c.log_uniform(0.02, 0.4))
        host = host + c.chance(0.4) * c.normal(0.33) * tissue
    stretch = [c.log_uniform(0.6, 2) for _ in c.axes]
    gland = c.fractal(c.log_uniform(0.12, 0.7), 3, stretch) + c.uniform(0, 1) * c.field(1.5)
    gland = torch.sigmoid((gland - c.uniform(0.2, 1.8)) * c.log_uniform(2, 10))
    host = host + c.chance(0.45) * c.uniform(0.15, 0.75) * gland

    # A brain: bright cortex around dark sulci, and ventricles, all pushed aside by the lesion.
    sigma, brain = c.log_uniform(0.12, 0.5), c.chance(0.25)
    sulci = c.field(sigma).abs() * sigma + 0.12 * (organ - c.uniform(0.2, 1.5)).clip(min=0) + (depth + 0.25).clip(min=0)
    fluid = -c.log_uniform(0.3, 2.5)
    folds = c.uniform(0.1, 0.55) * c.ridge(sulci, 0.45 * sigma) + fluid * c.ridge(sulci, c.uniform(0.02, 0.14) * sigma)
    ventricle = c.ellipsoid(c.direction(c.uniform(1, 2.2)), c.uniform(0.2, 0.7), 0.45)
    host = mixed(host + brain * folds, fluid, c.inside(ventricle) * brain)

    tubes = vessels(c, c.log_uniform(0.04, 0.25), c.chance(0.6)) * c.chance(0.5)
    host = mixed(host, c.uniform(0.5, 1.25), tubes)
    return mixed(host, c.uniform(0.5, 1.2), neighbours(c))


def _interior(c: Canvas, depth: Tensor) -> Tensor:
    """Even or mottled, with a necrotic or a denser core, or in parts of different brightness."""
    level = 1 + c.log_uniform(0.02, 0.38) * c.fractal(c.log_uniform(0.1, 0.7))
    uneven = c.uniform(0.03, 0.3) * c.fractal(0.4)
    core = c.inside(depth - c.uniform(0.15, 0.6) + uneven, c.log_uniform(0.01, 0.2))
    kind = c.uniform()
    level = level - (kind < 0.22) * c.uniform(0.3, 1.3) * core
    level = level * mixed(torch.where(kind > 0.7, c.uniform(0.28, 0.75), 1), 1.1, core)
    inner = c.inside(c.field(c.log_uniform(0.1, 0.5)) - c.uniform(0.2, 1.5), 0.15) * c.inside(depth - 0.12, 0.04)
    return level + c.chance(0.3) * c.normal(0.5) * inner
