"""What the marked lesions tell the search: the mix of channels, and the scale, on which they are 1 and their host 0."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage as ndi

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..image.intensity import sample_of
from ..image.volume import Floats, Mask

_REACH = 20  # mm around the seeds, in their slices
_MOST_SLICES = 12
_COMMON = 10, 90  # the percentiles of an image that hold its ordinary tissues
_LEAST_RARE = 0.2  # of the seeds


@dataclass(frozen=True, eq=False)
class Contrast:
    """`mix` · channels - `offset`."""

    mix: Floats
    offset: float

    @classmethod
    def between(cls, lesion: Floats, host: Floats, used: Mask | bool = True) -> Self:
        """From samples indexed (channel, voxel). A `used` channel counts by its contrast over its noise."""
        middle = np.median(host, axis=1)
        step = np.median(lesion, axis=1) - middle
        noise = np.median(np.abs(host - middle[:, np.newaxis]), axis=1) + 0.005
        clarity = used * np.abs(step) / noise
        mix = np.sign(step) / noise * (clarity / (clarity.max() + 1e-9)) ** 4
        mix /= mix @ step + 1e-9
        return cls(mix.astype(np.float32), float(mix @ middle))

    def __call__(self, channels: Floats) -> Floats:
        return np.tensordot(self.mix, channels, 1) - np.float32(self.offset)


def marked_slices(seeds: Seeds) -> list[int]:
    counts = np.count_nonzero(seeds.lesion, axis=(1, 2))
    return [int(index) for index in np.argsort(-counts, kind="stable")[:_MOST_SLICES] if counts[index]]


def first_contrast(crop: Crop, seeds: Seeds) -> Contrast:
    """The host is what lies around the seeds and is unlike them."""
    slices = marked_slices(seeds)
    channels, lesion = crop.channels[:, slices], seeds.lesion[slices]
    used, typical = _rare(crop, channels[:, lesion])
    reach = np.maximum(_REACH / crop.grid.spacing[1:].mean(), 8)
    while True:
        around = within_reach(lesion, reach) & ~lesion
        rough = Contrast.between(typical, channels[:, around] if around.any() else typical, used)
        values = rough(channels)
        # Deep in a large lesion the surroundings are lesion too, and the step drowns in the noise.
        if not around.any() or np.median(np.abs(values[around])) < 0.4 or reach > max(lesion.shape):
            return rough
        reach *= 2


def _rare(crop: Crop, lesion: Floats) -> tuple[Mask, Floats]:
    """The channel in which seeds lie furthest beyond the image's common values, and those seeds; or else all of both.

    A lesion that is dark on T1 is no darker than fluid, and a line across a lesion may run through a ventricle.
    """
    low, high = np.transpose([np.percentile(sample_of(channel), _COMMON) for channel in crop.channels])[..., None]
    excess = np.concatenate([lesion - high, low - lesion])
    best = int(excess.clip(min=0).mean(axis=1).argmax())
    rare = excess[best] > 0
    if rare.mean() < _LEAST_RARE:
        return np.ones(len(lesion), bool), lesion
    return np.arange(len(lesion)) == best % len(lesion), lesion[:, rare]


def within_reach(mask: Mask, reach: float) -> Mask:
    """The square around each voxel of the mask, slice by slice."""
    side = 2 * int(reach) + 1
    return np.asarray(ndi.maximum_filter(mask, (1, side, side)))
