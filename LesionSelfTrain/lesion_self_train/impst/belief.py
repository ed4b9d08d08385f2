"""Where a marked lesion is believed to lie, revised after each round of self-training."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..crop.crop import Crop
from ..crop.seeds import Seeds, from_centre
from ..image.grid import dimensions
from ..image.scales import blurred
from ..image.volume import Floats, Mask
from .reach import Reach
from .self_training import NO_LABEL

# Lengths are shares of the crop's width, costs are shares of a full edge, and weights multiply log-odds.

# Before the classifier has spoken
_FIRST_BLUR = 0.012
_FIRST_LENGTH_COST = 0.28
_FIRST_GEODESIC_WEIGHT = 1.2
_FIRST_STRAIGHT_WEIGHT = 1.5
_FIRST_BIAS = 0.9

# After each round
_LENGTH_COST = 0.1
_ROUGHNESS_COST = 12.0
_SOFTENING = 0.75
_ODDS_SHIFT = -0.77
_ODDS_RANGE = (-3.5, 5)
_ODDS_WEIGHT = 0.69
_GEODESIC_WEIGHT = 1.7
_KEPT_GEODESIC_WEIGHT = 0.8
_STRAIGHT_WEIGHT = 1.3
_STRAIGHT_LIMIT = 1.0
_BIAS = 0.36
_CENTRE_WEIGHT = 1.5
_CENTRE_RADIUS = 0.6
_COHESION_WEIGHT = 1.4
_COHESION_REACH = 0.18  # of the lesion's width

# What is offered for training
_SETTLED = 0.7
_BESIDE = 0.1
_FAR_SHARE = 0.01
_USUAL_MARGIN = 0.19


class Belief:
    """Starts from the strokes' reach across the image; then from their reach across the classifier's answer.

    `contrast` is about 0 in the background and 1 on the lesion strokes. `roughness` is its local variance, which
    slows a path where the classifier sees no edge, as at a thin capsule. `outside` is known to be background.
    """

    def __init__(self, crop: Crop, seeds: Seeds, outside: Mask, contrast: Floats, roughness: Floats) -> None:
        self._marks, self._reach = seeds, Reach(crop, seeds)
        self._length_cost = _LENGTH_COST + _ROUGHNESS_COST * roughness
        straight = self._reach.straight()
        geodesic = self._reach.geodesic(blurred(contrast, _FIRST_BLUR / self._reach.steps), _FIRST_LENGTH_COST)
        first_odds = _FIRST_GEODESIC_WEIGHT * geodesic + _FIRST_STRAIGHT_WEIGHT * straight + _FIRST_BIAS
        self.first_odds = first_odds.astype(np.float32)
        self._standing_odds = (
            _KEPT_GEODESIC_WEIGHT * geodesic + _STRAIGHT_WEIGHT * np.minimum(straight, _STRAIGHT_LIMIT) + _BIAS
        )
        if crop.has_roi and np.any(crop.cut_faces):  # a box around the whole image says nothing of the lesion's place
            self._standing_odds += _CENTRE_WEIGHT * (_CENTRE_RADIUS - from_centre(crop))
        self._usual = _like_known_background(contrast, outside, seeds.background)
        self._lots = np.random.default_rng(0).random(contrast.shape, np.float32)
        self._settle(self.first_odds, passes=0)

    def revise(self, intensity_odds: Floats, texture_odds: Floats) -> None:
        shape = self.probability.shape
        odds = np.where(self._marks.excluded, _ODDS_RANGE[0], intensity_odds.reshape(shape) + _ODDS_SHIFT)
        geodesic = self._reach.geodesic(expit(_SOFTENING * odds), self._length_cost)
        appearance = _ODDS_WEIGHT * odds.clip(*_ODDS_RANGE) + texture_odds.reshape(shape)
        self._settle(self._standing_odds + _GEODESIC_WEIGHT * geodesic + appearance, passes=2)

    def opinion(self) -> NDArray[np.int64]:
        """Flat tentative labels. Background comes mostly from beside the lesion, where the classifier must decide."""
        beside = blurred(self.probability, _BESIDE / self._reach.steps)
        offered = self._lots < (3 * beside + _FAR_SHARE) * self._usual
        background = offered & (self.probability < 1 - _SETTLED)
        return np.where(self.probability > _SETTLED, 1, np.where(background, 0, NO_LABEL)).ravel()

    def _settle(self, odds: Floats, passes: int) -> None:
        """Let neighbours pull each other to one side, at the scale of the lesion."""
        self.width: Floats = (np.mean(odds > 0) + 1e-3) ** (1 / dimensions(odds.shape)) / self._reach.steps
        self.probability: Floats = expit(odds)
        for _ in range(passes):
            pull = 2 * blurred(self.probability, _COHESION_REACH * self.width) - 1
            self.probability = expit(odds + _COHESION_WEIGHT * pull)
        self.probability[self._marks.lesion] = 1
        self.probability[self._marks.background | self._marks.excluded] = 0


def _like_known_background(contrast: Floats, outside: Mask, strokes: Mask) -> Floats:
    """From 1 down to 0.1. A voxel unlike any known background may be lesion that the strokes have yet to reach."""
    highest = max(np.percentile(contrast[known], top) for known, top in ((outside, 90), (strokes, 95)) if known.any())
    return np.asarray(0.1 + 0.9 * expit(12 * (highest + _USUAL_MARGIN - contrast)))
