"""Carry a coarse outline to full resolution, and onto the local edge."""

import numpy as np
from scipy.special import expit

from ..crop.crop import Crop
from ..image.grid import bounding_box, box_corners, clipped_box
from ..image.scales import blurred, enlarged
from ..image.volume import Floats

# Lengths are shares of the lesion's width.
_SMOOTHING = 0.064
_NEIGHBOURHOOD = 0.13
_SKIRT, _SKIRT_WEIGHT = 0.1, 2  # the fading rim just outside the outline says little about the background
_DENOISING = 0.008
_LEVEL = 0.43
_SMALL_LEVEL = 0.68
_FEW_VOXELS = (8, 14)
_EDGE_WEIGHT = 0.7
_EDGE_LIMIT = 0.4
_EDGE_LEVEL = 0.26  # outlines are drawn nearer to the background's intensity than to the lesion's
_SPREAD_WEIGHT = 0.28
_NOISE_FLOOR = 0.03
_HALF_TRUST = 3.0  # the squared contrast-to-noise ratio at which the edge has half of its say
_GLOBAL_SHARE = 0.01
_STEEPNESS = 10
_FRINGE = 0.1  # below this belief the probability fades out, whatever the edge says


def refined(crop: Crop, coarse: Crop, belief: Floats, width: Floats) -> Floats:
    """The probability on the crop's grid. `belief` and the lesion's `width` in voxels are on the coarse one."""
    shape, zoom = crop.grid.shape, np.divide(crop.grid.shape, coarse.grid.shape)
    # Across few voxels a soft edge is partial volume rather than a fading lesion, so the outline is drawn tighter.
    level = float(np.interp((width * zoom).max(), _FEW_VOXELS, [_SMALL_LEVEL, _LEVEL]))
    smooth = blurred(belief, _SMOOTHING * width)
    inside = expit(_STEEPNESS * (smooth - level))
    outside = (1 - inside) * np.exp(-_SKIRT_WEIGHT * blurred(inside, _SKIRT * width))
    weights, offset = _local_edge(coarse.channels, inside, outside, _NEIGHBOURHOOD * width)
    probability = np.zeros(shape, np.float32)
    near = bounding_box(smooth > _FRINGE / 10)
    if near is None:
        return probability
    start, stop = box_corners(near)
    box = clipped_box(np.floor((start - 1) * zoom), np.ceil((stop + 1) * zoom), crop.grid)
    edge = enlarged(offset, shape, box)
    for weight, channel in zip(weights, crop.channels, strict=True):
        edge += enlarged(weight, shape, box) * blurred(channel[box], _DENOISING * width * zoom)
    smooth = enlarged(smooth, shape, box)
    odds = _STEEPNESS * (smooth - level + _EDGE_WEIGHT * edge.clip(-_EDGE_LIMIT, _EDGE_LIMIT))
    probability[box] = (0.5 + 0.5 * np.tanh(odds / 2)) * np.minimum(1, smooth / _FRINGE)  # tanh is the quicker sigmoid
    return probability


def _local_edge(channels: Floats, inside: Floats, outside: Floats, sigma: Floats) -> tuple[Floats, Floats]:
    """A discriminant for each place, from the means and spreads on either side of the outline nearby.

    `(weights * channels).sum(0) + offset` crosses 0 at the edge, and stays near 0 where there is no contrast.
    """
    sides = np.stack([inside, outside])[:, np.newaxis]
    moments = sides * np.concatenate([np.ones_like(channels[:1]), channels, channels**2])
    moments = blurred(moments, sigma) + _GLOBAL_SHARE * moments.mean(axis=(2, 3, 4), keepdims=True) + 1e-9
    means, squares = np.split(moments[:, 1:] / moments[:, :1], 2, axis=1)
    variances = np.maximum(0, squares - means**2) + _NOISE_FLOOR**2
    step, spreads = means[0] - means[1], np.sqrt(variances)
    level = (1 - _SPREAD_WEIGHT) * _EDGE_LEVEL + _SPREAD_WEIGHT * spreads[1] / spreads.sum(axis=0)
    weights = step / variances.mean(axis=0)
    weights /= (weights * step).sum(axis=0) + _HALF_TRUST
    return weights, -(weights * (means[1] + level * step)).sum(axis=0)
