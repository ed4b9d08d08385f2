"""Random changes that make a few training lesions look like many. Arrays are indexed (..., slice, row, column)."""

import numpy as np
from scipy import ndimage as ndi

from ..image.scales import resized
from ..image.volume import Floats

_AFFINE, _ELASTIC = 0.12, 0.035  # spreads: of the matrix's entries, and of the shifts as a share of the width
_KNOTS = 4  # across a smooth random field
_GAMMA, _SHADING = 0.25, 0.08  # spreads of their logarithms
_MOST_NOISE = 0.04


def warped(stack: Floats, random: np.random.Generator) -> Floats:
    """Every slice turned, sheared and bent alike."""
    shape = stack.shape[-2:]
    middle = (np.reshape(shape, (2, 1, 1)) - 1) / 2
    points = np.tensordot(np.eye(2) + random.normal(0, _AFFINE, (2, 2)), np.indices(shape) - middle, 1) + middle
    points += _ELASTIC * max(shape) * _smooth_fields(2, shape, random)[:, 0]
    planes = [ndi.map_coordinates(plane, points, order=1, mode="mirror") for plane in stack.reshape(-1, *shape)]
    return np.reshape(planes, stack.shape)


def rescanned(channels: Floats, random: np.random.Generator) -> Floats:
    """Channels mostly within 0..1, each with another gamma, shading and noise."""
    gamma = random.lognormal(0, _GAMMA, (len(channels), 1, 1, 1)).astype(np.float32)
    shading = np.exp(_SHADING * _smooth_fields(len(channels), channels.shape[-2:], random))
    noise = random.uniform(-_MOST_NOISE, _MOST_NOISE) * random.standard_normal(channels.shape, np.float32)
    return np.asarray(np.sign(channels) * np.abs(channels) ** gamma * shading + noise, np.float32)


def _smooth_fields(count: int, shape: tuple[int, ...], random: np.random.Generator) -> Floats:
    return resized(random.standard_normal((count, 1, _KNOTS, _KNOTS)), (1, *shape))
