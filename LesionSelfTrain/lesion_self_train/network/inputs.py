"""What the network is shown of one lesion, computed alike in training and in use."""

from dataclasses import dataclass
from types import ModuleType

from .unet import Array

CLUTTER_PERCENT = 85
DEEPEST = 25  # pixels below an organ's surface

_LEAST_CONTRAST = 0.3  # standard deviations: a fainter lesion is not magnified any further
_DETAIL = 2.0  # the sigma, in patch voxels, of the blur that the high-pass channel takes away


@dataclass(frozen=True)
class Patch:
    """A batch of crops resampled to the network's square or cube. Arrays are float32, indexed (batch, *space)."""

    grey: Array
    lesion: Array  # seeds, 0 or 1
    background: Array
    roi: Array  # 1 inside and -1 outside; 0 everywhere without one
    previous: Array  # an outline to correct or refine, coded as the roi is
    classifier: Array  # the logit of the self-trained classifier; 0 before there is one
    voxel: Array  # (batch, axis): an image voxel's size in patch voxels


def network_inputs(patch: Patch, xp: ModuleType) -> Array:
    """Twelve channels, indexed (batch, *space, channel). None depends on the scanner's gain or offset."""
    grey = patch.grey
    space, side = tuple(range(1, grey.ndim)), grey.shape[1]

    def mean(values: Array, weight: Array) -> Array:
        return (values * weight).sum(space, keepdims=True) / weight.sum(space, keepdims=True)

    def standardised(values: Array) -> Array:
        return values / ((values * values).mean(space, keepdims=True) ** 0.5 + 1e-5)

    index = xp.arange(side, dtype=xp.float32, device=grey.device)
    along = ((index + 0.5) * (2 / side) - 1) ** 2
    radius = sum(along.reshape(-1, *[1] * axis) for axis in range(len(space)))[None]  # type: ignore[index]
    z = standardised(grey - grey.mean(space, keepdims=True)).clip(-8, 8)
    # Without seeds, the previous outline or the middle stands in for the lesion, and the rest for the background.
    lesion = mean(z, patch.lesion + 1e-5 * patch.previous.clip(min=0) + 1e-8 / (1 + 400 * radius * radius))
    background = mean(z, patch.background + 1e-4 * (radius > 0.4))
    step = lesion - background
    contrast = (z - background) * xp.sign(step) / xp.abs(step).clip(min=_LEAST_CONTRAST)
    kernel = xp.exp(-0.5 * ((index[:, None] - index) / _DETAIL) ** 2)
    kernel, smooth = kernel / kernel.sum(0), z
    for _ in space:
        smooth = xp.moveaxis((smooth.reshape(-1, side) @ kernel).reshape(z.shape), -1, 1)
    voxel = xp.log(patch.voxel.clip(min=0.25)).reshape(len(z), -1, *[1] * len(space))
    channels = [
        z / 2,
        xp.tanh(2 * contrast - 1),
        xp.tanh(1.5 * (z - lesion)),
        xp.tanh(standardised(z - smooth) / 2),
        3 * patch.lesion,
        3 * patch.background,
        patch.roi / 2,
        patch.previous,
        xp.tanh(patch.classifier / 3),
        radius - 1,
        voxel[:, 0],
        voxel[:, 1:].mean(1),
    ]
    return xp.stack([xp.broadcast_to(channel, z.shape) for channel in channels], -1)


def search_inputs(slices: Array, depth: Array, clutter: Array, xp: ModuleType) -> Array:
    """Eight channels for finding every lesion, from five slices indexed (batch, slice, row, column).

    Their values are a contrast that is 0 in the host tissue and 1 in the marked lesions. The middle one is labelled.
    `depth` is each of its pixels' below the organ's surface, and `clutter` the organ's `CLUTTER_PERCENT` percentile.
    """
    middle, clutter = slices[:, 2], clutter.clip(0, 0.9)
    above_clutter = (middle - clutter) / (1.15 - clutter)
    others = (
        xp.tanh(3 * middle - 1.5),
        xp.tanh(3 * above_clutter - 1),
        depth.clip(-DEEPEST, DEEPEST) * (2 / DEEPEST) - 1,
    )
    return xp.stack([*(2 * xp.tanh(slices[:, k] / 2) for k in range(5)), *others], -1)
