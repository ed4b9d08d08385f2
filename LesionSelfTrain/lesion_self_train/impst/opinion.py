"""The second opinion on a marked lesion: the network's look at a crop, resampled to a patch of fixed size."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..cache import Cache
from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..image.grid import Shape
from ..image.scales import blurred, resized
from ..image.volume import Floats, Mask
from ..network.inputs import Patch, network_inputs
from ..network.stock import LESION_2D, LESION_3D, Stock
from . import constants

type Network = Callable[[Crop, Floats, bool], Floats]
"""From a crop, its `network_inputs` and whether their columns are mirrored, to the logit; the batch is of one."""

MOST_LOGIT = 8
SURE_LOGIT = 1.4  # a probability of 0.8
_OUTLIER = 3  # widths of the crop's robust range
_SHOWN = 0.3  # beyond the host tissue, as a share of the lesion's contrast
_AIR = 0.08  # of the image's range
_FAR = 1, 5  # of the lesion's contrast; beyond the second, the ring is more likely lesion that was missed
BESIDE = 1 / 11  # of the patch's width
_HOST_PERCENT, _FAR_PERCENT = 65, 10  # of the ring around a lesion, from the far side towards the lesion's


def stock_for(crop: Crop) -> Stock:
    return LESION_2D if crop.grid.shape[0] == 1 else LESION_3D


def stock_network(crop: Crop, inputs: Floats, mirrored: bool) -> Floats:
    stock = stock_for(crop)
    logit: Floats = stock.unet(stock.weights, inputs)
    return logit


def patch_shape(crop: Crop) -> Shape:
    stock = stock_for(crop)
    return (stock.side if stock.unet.dimensions == 3 else 1, stock.side, stock.side)


def patch_channels(crop: Crop) -> Floats:
    """Indexed (channel, slice, row, column)."""
    return crop.cache.get("patch", lambda: resized(crop.channels, patch_shape(crop)).clip(-_OUTLIER, 1 + _OUTLIER))


def patch_seeds(mask: Mask, shape: Shape) -> Mask:
    """The patch voxels that hold a good part of a seed, or that a seed covers a good part of."""
    return resized(mask, shape) >= 0.4 / float(np.maximum(1, np.divide(mask.shape, shape)).prod())


def patch_of(crop: Crop, seeds: Seeds) -> Patch:
    """Arrays are indexed (slice, row, column) here; in 2D the one slice serves as the batch."""
    shape = patch_shape(crop)
    lesion = patch_seeds(seeds.lesion, shape)
    background = patch_seeds(seeds.background, shape) & ~lesion
    nothing = np.zeros(shape, np.float32)
    previous = nothing if seeds.previous is None else np.sign(resized(seeds.previous, shape) - 0.499)
    grey = _grey(patch_channels(crop), lesion if lesion.any() else previous > 0)
    if seeds.excluded.any():  # a finished segment should not look like more of this lesion
        grey += (np.median(grey) - grey) * resized(seeds.excluded, shape)
    roi = np.sign(resized(crop.inside, shape) - 0.499) if crop.has_roi else nothing
    voxel = np.divide(shape, crop.grid.shape, dtype=np.float32)[np.newaxis, int(shape[0] == 1) :]
    return Patch(grey, lesion.astype(np.float32), background.astype(np.float32), roi, previous, nothing, voxel)


def look(crop: Crop, patch: Patch, network: Network, mirrored: bool = False) -> Floats:
    """The logit on the patch's grid. A `mirrored` look makes other mistakes, so two of them average well."""
    space = (np.newaxis,) * (len(patch.grey) > 1)
    inputs = network_inputs(replace(patch, **{k: v[space] for k, v in vars(patch).items() if k != "voxel"}), np)
    columns = slice(None, None, -1 if mirrored else 1)
    logit = network(crop, inputs[..., columns, :], mirrored)[..., columns]
    return logit.reshape(patch.grey.shape).clip(-MOST_LOGIT, MOST_LOGIT)


def first_look(crop: Crop, seeds: Seeds, network: Network = stock_network) -> tuple[Patch, Floats]:
    """The look from the prompts alone. Zooming ends on it, and the method starts from it."""

    def compute() -> tuple[Patch, Floats]:
        patch = patch_of(crop, seeds)
        logit = look(crop, patch, network) if seeds.previous is None else patch.previous
        grey = _windowed(patch.grey, logit > 0)
        if grey is None and seeds.previous is None:
            return patch, logit
        patch = patch if grey is None else replace(patch, grey=grey)
        return patch, look(crop, patch, network)

    return crop.cache.get("first look", lambda: Cache(1)).get((network, seeds.key()), compute)


def _windowed(grey: Floats, lesion: Mask) -> Floats | None:
    """The image with its far side clipped, if air or fat beside the lesion dwarfs its contrast with its host."""
    ring = (blurred(lesion, BESIDE * grey.shape[-1]) > 0.08) & ~lesion
    if not (lesion.any() and ring.any()):
        return None
    sign = np.copysign(np.float32(1), np.median(grey[lesion]) - np.median(grey[ring]))
    around = sign * grey[ring]
    host, level = (np.percentile(values, _HOST_PERCENT) for values in (around, sign * grey[lesion]))
    far, (lowest, highest) = np.percentile(around, _FAR_PERCENT), np.percentile(sign * grey, (1, 99))
    if far > lowest + _AIR * (highest - lowest) or not _FAR[0] * (level - host) < host - far < _FAR[1] * (level - host):
        return None
    return np.asarray(sign * np.maximum(sign * grey, host - _SHOWN * (level - host)), np.float32)


def _grey(channels: Floats, lesion: Mask) -> Floats:
    """The channels, each weighted by how far the lesion stands out in it, with the sign that most of them share."""
    if len(channels) == 1:
        return np.array(channels[0])
    if not lesion.any():
        lesion = np.zeros_like(lesion)
        lesion[tuple(slice(size * 3 // 8, size - size * 3 // 8) for size in lesion.shape)] = True
    sample = channels.reshape(len(channels), -1)[:, ::7]
    step = channels[:, lesion].mean(axis=1) - np.median(sample, axis=1)
    mix = step * np.abs(step)
    mix[0] *= constants.FIRST_CHANNEL_WEIGHT
    mix /= np.copysign(np.abs(mix).sum() + 1e-9, mix @ np.cov(sample).sum(axis=1))
    return np.asarray(np.tensordot(mix, channels, 1))
