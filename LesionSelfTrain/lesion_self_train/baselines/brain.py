"""The review's preprocessing for a brain MRI, which its MS methods share.

The review names noise elimination and histogram normalisation, and leaves the rest to the organ. For the brain that
is skull stripping and bias correction. Lengths are in mm.
"""

from dataclasses import replace
from functools import wraps

import numpy as np
from scipy import ndimage as ndi

from ..cache import Cache
from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds
from ..estimate import Estimate, Estimator
from ..image.grid import Grid
from ..image.scales import blurred, resized
from ..image.volume import Floats, Mask
from ..progress import Progress

NORMAL_TISSUE = 0.5
"""The intensity that normal tissue is given, in every channel."""

_VOXELS = 1_000_000
_NOISE = 0.5  # the denoising Gaussian's sigma
_DARK = 0.75  # of the normal tissue's intensity: below it lie air, bone and fluid
_BRIDGE = 4.0  # an opening of this radius parts the brain from the scalp
_CORTEX, _SULCAL_CORTEX = 12.0, 4.0  # left out beneath the brain's surface, and around a sulcus
_DEEPEST_SULCUS = 25.0
_BIAS = 10.0  # the sigma over which the bias is taken to be constant
_NORMAL = 0.4  # tissue within this share of the typical intensity shows the bias


def on_preprocessed_brain(estimator: Estimator) -> Estimator:
    """A search of the whole head sees the preprocessed brain. A roi, or a crop around one lesion, holds no skull."""

    @wraps(estimator)
    def estimate(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        if crop.has_roi or crop.settings.scope != "all":
            return estimator(crop, seeds, progress)
        progress(0, "Stripping the skull")
        brain, seeds = preprocessed(crop), completed_seeds(seeds, crop)
        inside = brain.inside | seeds.lesion
        if not (background := seeds.background & inside).any():
            return estimator(crop, seeds, progress)  # it is no brain, or no seed shows its normal tissue
        found = estimator(replace(brain, inside=inside), replace(seeds, background=background), progress)
        return Estimate(found.probability * inside)

    return estimate


def preprocessed(crop: Crop) -> Crop:
    """Denoised, corrected and normalised channels, with `inside` narrowed to the brain beneath its cortex."""

    def compute() -> Crop:
        small, shape = coarse_crop(crop, _VOXELS), crop.grid.shape
        smooth = blurred(small.channels, 1 / small.grid.spacing)
        tissue = _tissue(smooth[0], small.grid)
        channels = blurred(crop.channels, _NOISE / crop.grid.spacing).copy()
        for channel, coarse in zip(channels, smooth, strict=True):
            channel *= resized(NORMAL_TISSUE / _bias_field(coarse, tissue, small.grid), shape)
        inside = resized(_beneath_cortex(tissue, small.grid), shape) > 0.5
        return replace(crop, channels=channels, inside=inside, cache=Cache())

    return replace(crop.cache.get("brain", compute), settings=crop.settings)


def _tissue(values: Floats, grid: Grid) -> Mask:
    """Morphological skull stripping: threshold, erode, keep the large parts, and dilate them back."""
    bright: Mask = values > _DARK * np.median(values[values >= values.mean().clip(max=values.max())])
    numbers, count = ndi.label(_eroded(bright, _BRIDGE, grid))
    if not count:
        return np.ones_like(bright)
    sizes = np.bincount(numbers.ravel())[1:]
    core = np.isin(numbers, 1 + np.flatnonzero(sizes >= 0.2 * sizes.max()))
    return bright & ~_eroded(~core, _BRIDGE + 1, grid)


def _beneath_cortex(tissue: Mask, grid: Grid) -> Mask:
    """Clear of the brain's surface, and of the fluid in its sulci. Fluid that lies deeper is a ventricle."""
    closed = tissue | _eroded(~_eroded(~tissue, _BRIDGE, grid), _BRIDGE, grid)
    brain = np.array([ndi.binary_fill_holes(plane) for plane in closed])
    if brain.all():  # no air in sight, so this is no whole head
        return brain
    # A stack of slices ends about where the brain does.
    padded = np.pad(brain, [(int(size > 1),) * 2 for size in grid.shape])
    unpadded = tuple(slice(1, -1) if size > 1 else slice(None) for size in grid.shape)
    depth = ndi.distance_transform_edt(padded, grid.spacing)[unpadded]
    return np.asarray((depth > _CORTEX) & _eroded(tissue | (depth > _DEEPEST_SULCUS), _SULCAL_CORTEX, grid))


def _eroded(mask: Mask, radius: float, grid: Grid) -> Mask:
    return mask if mask.all() else np.asarray(ndi.distance_transform_edt(mask, grid.spacing) > radius)


def _bias_field(values: Floats, tissue: Mask, grid: Grid) -> Floats:
    """The local mean of normal tissue, blur(w·v) / blur(w), where w marks that tissue."""
    typical = max(float(np.median(values[tissue])), 1e-3)
    weight = (tissue & (np.abs(values / typical - 1) < _NORMAL)) + np.float32(1e-3)
    normal = np.where(weight > 1, values, np.float32(typical))
    return blurred(weight * normal, _BIAS / grid.spacing) / blurred(weight, _BIAS / grid.spacing)
