"""The default method: IMPST with a network as its second opinion."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..image.scales import blurred, resized
from ..image.volume import Floats, Mask
from ..network.inputs import Patch
from ..progress import Progress, part_of
from ..rounds import Round
from . import constants
from .classifier import self_trained
from .lobes import marked_lobes
from .opinion import BESIDE, MOST_LOGIT, SURE_LOGIT, Network, first_look, look, patch_channels, stock_network
from .search import search
from .texture import texture_columns

_LOOKS = 2
_FAR_SHARE = 0.02
_FINEST_VOXELS = 500_000


def estimate(crop: Crop, seeds: Seeds, progress: Progress, network: Network = stock_network) -> Estimate:
    """The network looks, a classifier self-trains on the voxels where the two agree, and the network looks again.

    The network knows shapes and edges, but sees one grey image at a fixed size. The classifier knows this patient's
    intensities in every channel, and their texture, and draws the last detail at full resolution.
    """
    if crop.settings.scope == "all":
        return search(crop, seeds, progress)
    progress(0, "Looking at the lesion")
    patch, first = first_look(crop, seeds, network)
    patch = replace(patch, previous=np.zeros_like(patch.previous))  # shown twice, an outline is only copied
    if not (crop.has_roi or patch.lesion.any()):  # the network needs some prompt, so the crop serves as the roi
        patch = replace(patch, roi=np.ones_like(patch.roi))
    logit, rounds = first, list[Round]()
    channels = patch_channels(crop)
    centre, spread = channels.mean(axis=(1, 2, 3), keepdims=True), channels.std(axis=(1, 2, 3), keepdims=True) + 1e-6
    intensities = (channels - centre) / spread
    rows = np.vstack([intensities.reshape(len(channels), -1), texture_columns(crop, first > 0)]).T
    marked = patch.lesion.ravel() > 0, patch.background.ravel() > 0
    for number in range(1, _LOOKS):
        share = part_of(progress, number / _LOOKS, (number + 1) / _LOOKS)
        trained = self_trained(rows, len(channels), marked, _opinion(logit, patch), crop.settings, share)
        if trained is None:
            return Estimate(expit(resized(logit, crop.grid.shape)), tuple(rounds))
        rounds += trained.rounds_
        patch = replace(patch, classifier=trained.estimator_.decision_function(rows).reshape(logit.shape))
        logit = look(crop, patch, network, mirrored=number % 2 == 1)
    assert trained is not None
    # A few dabs on errors say little about the lesion, so in a correction the look that saw the outline leads.
    correcting = seeds.previous is not None and (marked[0] | marked[1]).any()
    logit += (2 if correcting else 1) / 3 * (first - logit) + constants.BIAS
    logit[_neighbours(logit, patch, crop)] = -MOST_LOGIT
    fine, classifier = coarse_crop(crop, _FINEST_VOXELS), trained.estimator_
    texture_logit = patch.classifier - classifier.intensity_logit(intensities)
    logit, texture_logit = resized(np.stack([logit, texture_logit]), fine.grid.shape)
    own = classifier.intensity_logit((fine.channels - centre) / spread) + texture_logit
    logit += constants.CLASSIFIER_WEIGHT * own.clip(-MOST_LOGIT / 2, MOST_LOGIT / 2)
    return Estimate(resized(0.5 + 0.5 * np.tanh(logit / 2), crop.grid.shape), tuple(rounds))  # the quicker sigmoid


def _neighbours(logit: Floats, patch: Patch, crop: Crop) -> Mask:
    """Masses that touch the lesion, and that the user marked as background though they look like it."""
    alike = patch.classifier > 0
    marked = alike & (patch.background > 0)
    return marked_lobes((logit > 0) | alike, marked, patch.lesion > 0, crop.grid.pixel_steps(logit.shape))


def _opinion(logit: Floats, patch: Patch) -> tuple[Mask, Mask]:
    """Where the network is sure of lesion, and of background: mostly beside the lesion, where it matters."""
    free = (patch.lesion + patch.background) == 0
    beside = blurred(expit(logit), BESIDE * logit.shape[-1])
    offered = np.random.default_rng(0).random(logit.shape, np.float32) < 3 * beside + _FAR_SHARE
    return (free & (logit > SURE_LOGIT)).ravel(), (free & offered & (logit < -SURE_LOGIT)).ravel()
