"""Decide finding by finding what counts as a lesion: a faint one only in a patient who has many clear ones."""

import numpy as np
from scipy import ndimage as ndi
from scipy.special import expit, logit

from ..crop.components import touching
from ..image.grid import TOUCHING, Grid
from ..image.scales import blurred, coarse_shape, resized
from ..image.volume import Floats, Mask
from . import constants

# Lengths are in pixels, which are about millimetres.
_AROUND = 3
_PEAK = 0.7
_REACH = 4
_NEARBY = 20
_COARSE_VOXELS = 100_000
_CALIBRATION = 0.35  # the network is surer than it is right
_STEPS = 20


def standing_out(contrast: Floats, opinion: Floats, grid: Grid) -> Floats:
    """The contrast, less the level of the healthy tissue around each voxel."""
    healthy = (opinion < 0) & (contrast > -0.5) & (contrast < 1)
    shape = coarse_shape(grid, contrast.size / 8)
    total, share = (
        blurred(resized(x, shape), _AROUND / grid.pixel_steps(shape)) for x in (contrast * healthy, healthy)
    )
    around = resized(total / (share + 0.01), grid.shape)
    return np.asarray(contrast.clip(-1, 1.6) - constants.SURROUND_WEIGHT * around)


def rejected(found: Mask, opinion: Floats, standing: Floats, seeds: Mask, grid: Grid) -> Mask:
    """What was found but lies far from any seed, and from any voxel that is more likely lesion than not.

    A voxel's evidence is the network's opinion, how far it stands out, and how near a marked lesion lies; a finding's
    is its best voxel's. The share of true findings in this patient is the prior, estimated by expectation
    maximisation (Saerens et al., 2002).
    """
    numbers, count = ndi.label(found, TOUCHING)
    shape = coarse_shape(grid, _COARSE_VOXELS)
    distance = ndi.distance_transform_edt(resized(seeds, shape) == 0, grid.pixel_steps(shape))
    cells = tuple(index * new // old for index, old, new in zip(np.nonzero(found), grid.shape, shape, strict=True))
    peak = blurred(standing, _PEAK / grid.pixel_steps(grid.shape))[found] - constants.PEAK_LEVEL
    voxels = (
        opinion[found] + constants.PEAK_WEIGHT * peak + constants.NEARBY_WEIGHT * np.exp(-distance[cells] / _NEARBY)
    )
    evidence = np.full(count + 1, -np.inf)
    np.maximum.at(evidence, numbers[found], _CALIBRATION * voxels)
    believed, prior = evidence[np.unique(numbers[found & (opinion > 0)])], 0.0
    for _ in range(_STEPS):
        prior = logit((expit(believed + prior).sum() + 1) / (len(believed) + 2))
    cores = seeds.copy()
    cores[found] |= _CALIBRATION * voxels + prior > 0
    reach = np.rint(_REACH / grid.pixel_steps(grid.shape)).astype(int)
    return found & ~touching(found & ndi.maximum_filter(cores, 2 * reach + 1), cores)
