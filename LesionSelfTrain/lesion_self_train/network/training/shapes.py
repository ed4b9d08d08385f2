"""A lesion's shape, and the structures that are mistaken for one. The unit of length is the lesion's radius."""

from typing import NamedTuple

import torch
from torch import Tensor

from .canvas import Canvas, Value


class Scene(NamedTuple):
    """An image before it is scanned, and how a rater outlines its lesion."""

    image: Tensor
    lesion: Tensor  # the share of each voxel
    smoothing: Tensor  # the scale of the detail that the rater passes over
    generosity: Tensor  # 0 draws on the edge, and 1 about a voxel outside it


def lesion_depth(c: Canvas, roughness: Tensor) -> Tensor:
    """The depth below the surface of a lesion at the origin: oval, lobulated, bent or ragged."""
    depth = c.ellipsoid([0] * len(c.shape), 1, c.uniform(0.03, 0.25))
    lobed = c.chance((3 * roughness).clip(max=0.5))
    depth = depth - lobed * c.uniform(0.1, 0.35)
    for _ in range(2):
        lobe = c.ellipsoid(c.direction(c.uniform(0.4, 0.8)), c.uniform(0.25, 0.6))
        depth = torch.maximum(depth, lobe - 9 * ~lobed)
    bite = c.ellipsoid(c.direction(c.uniform(0.8, 1.3)), c.uniform(0.3, 0.7))
    depth = torch.minimum(depth, 9 * ~c.chance(roughness) - bite)
    return depth + roughness * c.fractal(c.log_uniform(0.15, 0.5)).clip(-2.2, 1.8)


def vessels(c: Canvas, calibre: Value, through_lesion: Tensor) -> Tensor:
    """Tubes, where two smooth fields are both near 0; a slice shows them as dashes and dots."""
    sigma = c.log_uniform(0.5, 1.6)
    near = (c.ellipsoid(c.direction(0.5), 0, 0) * 6).exp() + 1e-12
    fields = [c.field(sigma), c.field(sigma if len(c.shape) == 3 else sigma * c.log_uniform(1, 8))]
    at_lesion = [(field * near).sum(c.space, keepdim=True) / near.sum(c.space, keepdim=True) for field in fields]
    distance = torch.hypot(*(field - through_lesion * level for field, level in zip(fields, at_lesion, strict=True)))
    return (1.4 * c.ridge(1.4 * sigma * distance, calibre)).clip(max=1)


def neighbours(c: Canvas) -> Tensor:
    """Masses like the lesion: one that may touch it, and others further off."""
    radius = c.log_uniform(0.2, 1)
    near = c.ellipsoid(c.direction(radius + c.uniform(0.75, 1.6)), radius) - 9 * c.chance(0.55)
    far = (c.field(c.log_uniform(0.3, 1.2)) - c.uniform(1.4, 2.8)) / 2 - 9 * c.chance(0.6)
    far = torch.minimum(far, -c.ellipsoid([0] * len(c.shape), 1.6, 0))
    return c.inside(torch.maximum(near, far) + c.uniform(0, 0.12) * c.field(0.2), c.log_uniform(0.005, 0.06))


def mixed(under: Value, over: Value, share: Tensor) -> Tensor:
    return under + (over - under) * share
