"""Lesions as photographs of skin show them. The skin is about 0, and the darkest pigment about -1."""

import torch

from .canvas import Canvas
from .shapes import Scene, lesion_depth, mixed, neighbours


def skin(c: Canvas) -> Scene:
    depth = lesion_depth(c, c.log_uniform(0.04, 0.22))
    fringe = depth + c.uniform(0.01, 0.12) * c.fractal(c.log_uniform(0.04, 0.15), 2)
    fading = c.log_uniform(0.012, 0.11)
    shown = c.inside(fringe - c.uniform(0, 1.5) * fading, fading * (c.uniform(0, 0.6) * c.field(0.5)).exp())
    pale = c.either(0.6, c.uniform(0.12, 0.55), c.uniform(0.5, 1))
    core = depth - c.uniform(0.15, 0.65) + c.uniform(0.05, 0.4) * c.fractal(c.log_uniform(0.25, 0.7))
    pigment = mixed(pale, 1, c.inside(core, c.log_uniform(0.02, 0.2)))
    pigment = pigment * (1 + c.log_uniform(0.05, 0.35) * c.fractal(c.log_uniform(0.05, 0.4)))
    regression = c.inside(c.field(0.3) - c.uniform(0.3, 1.2), 0.2) * c.inside(depth - 0.2, 0.06) * c.chance(0.25)
    image = -pigment * shown * (1 - c.uniform(0.5, 1.1) * regression)
    image = image - c.chance(0.25) * c.uniform(0, 0.3) * pale * c.inside(depth + c.uniform(0.1, 0.6), 0.2)
    image = image + pale**0.5 * c.log_uniform(0.015, 0.14) * c.fractal(c.log_uniform(0.06, 0.8), 4)
    image = image + c.uniform(0, 0.15) * c.field(3) - c.chance(0.35) * c.uniform(0.1, 0.8) * neighbours(c) * (1 - shown)

    for _ in range(2):
        sigma = c.log_uniform(0.3, 1.5)
        hair = c.ridge(c.field(sigma, [c.log_uniform(0.5, 3) for _ in c.axes]) * sigma, c.log_uniform(0.004, 0.02))
        image = mixed(image, -c.uniform(0.4, 1.5), hair * c.chance(0.25))
    glints = c.inside(c.field(c.log_uniform(0.015, 0.06)) - c.uniform(2, 3), 0.1) * c.chance(0.25)
    lens = c.ellipsoid(c.direction(c.uniform(0, 0.3)), c.log_uniform(1.35, 5), 0.1)
    vignette = c.inside(-lens, c.log_uniform(0.02, 0.4)) * c.chance(0.3)
    image = mixed(mixed(image, 0.5, glints), -c.log_uniform(0.4, 3), vignette)
    margin = c.either(0.6, c.uniform(0, 0.06), c.uniform(0.04, 0.18))
    image = image * torch.where(c.chance(0.9), 1, -1)
    return Scene(image, c.inside(depth + margin), c.uniform(0.03, 0.18), c.uniform(0.1, 0.8))
