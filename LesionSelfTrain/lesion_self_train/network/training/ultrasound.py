"""Masses as B-mode ultrasound shows them, on its logarithmic scale. The beam runs down the rows."""

import torch
from torch import Tensor

from .canvas import Canvas
from .shapes import Scene, lesion_depth, mixed, neighbours


def ultrasound(c: Canvas) -> Scene:
    roughness = c.log_uniform(0.03, 0.27)
    depth = lesion_depth(c, roughness)
    down, across = c.x
    flat = (1, c.log_uniform(1.3, 5))
    # Layers bend around the mass.
    layer = down * (1 - c.uniform(0, 0.7) * c.inside(depth + 0.3, 0.3)) + c.normal(0.12) * across
    layer = layer + c.uniform(0.05, 0.3) * c.field(1)
    host = c.uniform(0.1, 0.35) * c.fractal(c.log_uniform(0.15, 0.8), 3, flat)
    for _ in range(3):
        band = c.inside(c.uniform(0.2, 1.2) - (layer - c.normal(1.5)).abs(), c.log_uniform(0.03, 0.2))
        host = host + c.normal(0.3) * band
    fascia = torch.sin(layer * c.log_uniform(3, 14) + c.uniform(1, 3) * c.field(0.3, (1, 4))).clip(min=0) ** 4
    host = host + c.uniform(0, 0.8) * fascia * torch.sigmoid(2 * c.field(0.4, flat))
    host = host - c.uniform(0.2, 0.8) * neighbours(c)

    echo = -c.either(0.88, c.uniform(0.35, 1.2), c.uniform(-0.4, 0.35))
    echo = echo + c.log_uniform(0.03, 0.25) * c.fractal(c.log_uniform(0.1, 0.5), 2, (1, 1.5))
    part = c.inside(c.field(c.log_uniform(0.25, 0.8)) - c.uniform(-0.3, 0.8), c.log_uniform(0.05, 0.4))
    echo = echo * (1 - c.chance(0.35) * c.uniform(0.25, 0.8) * part)  # partly solid, partly cystic
    fading = c.log_uniform(0.01, 0.11)
    shown = c.inside(depth - c.uniform(0, 1.2) * fading, fading * (c.uniform(0.2, 0.8) * c.field(0.5)).exp())
    image = mixed(host, echo + c.uniform(0, 0.5) * host, shown)
    facing = down**2 / (down**2 + across**2 + 0.01)
    capsule = c.ridge(depth + c.uniform(0.02, 0.08), c.log_uniform(0.025, 0.12)) * mixed(c.uniform(0, 0.6), 1, facing)
    image = image + c.chance(0.65) * c.uniform(0.1, 0.7) * capsule * (1 + 0.5 * c.field(0.3))
    image = image + _behind(c, shown) - c.uniform(0, 0.25) * down.clip(-2, 4)

    grain = c.log_uniform(0.012, 0.05)
    image = image + c.uniform(0.04, 0.24) * c.field(grain, (1, c.uniform(1.2, 3)))
    black = -c.uniform(0.8, 1.8)
    image = black + torch.nn.functional.softplus(image - black, beta=5)
    unscanned = (down < -c.uniform(1.05, 4)) | (across.abs() > c.log_uniform(1.3, 8))
    image = torch.where(unscanned & c.chance(0.4), black, image)
    calipers = c.ridge(depth, 0.04) * c.ridge(down * c.normal() + across * c.normal(), 0.04)
    return Scene(image + 2 * c.chance(0.2) * calipers, c.inside(depth), c.uniform(0.02, 0.16), c.uniform(0.1, 0.8))


def _behind(c: Canvas, mass: Tensor) -> Tensor:
    """The enhancement or shadow behind a mass, and the shadows of its sides."""
    crossed = mass.cumsum(1) / c.scale[0]
    gain = c.either(0.55, c.uniform(0, 0.45), -c.uniform(0, 0.65)) * (1 + 0.4 * c.field(0.3, (20, 1)))
    sides = (crossed * (-4 * crossed).exp()) * c.chance(0.5) * c.uniform(0, 5)
    ligaments = c.chance(0.4) * c.uniform(0, 0.3) * c.field(0.25, (12, 1))
    return (gain * crossed.clip(max=1.5) - sides) * (1 - c.uniform(0.5, 1) * mass) + ligaments
