"""The default method on a marked lesion: self-train on a coarse grid, then refine the outline."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..crop.coarse import coarse_crop, coarse_seeds
from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds, unmarked
from ..estimate import Estimate
from ..features.texture import Texture
from ..image.scales import resized
from ..image.volume import Floats, Mask
from ..progress import Progress
from .belief import Belief
from .classifier import AppearanceClassifier
from .outline import refined
from .texture import candidate_features
from .training_set import SelfTraining

# The most voxels for the outline and for learning. They scale the texture window to the lesion, and bound the time.
_VOXELS_2D, _VOXELS_3D = (400_000, 4_000), (2_000_000, 16_000)
_PRIOR_WEIGHT = 5.0
_FAINTEST = 0.05  # of the crop's range: a smaller contrast is not magnified any further
_OVERSHOOT = 0.5


def estimate(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
    fine_voxels, coarse_voxels = _VOXELS_2D if 1 in crop.grid.shape else _VOXELS_3D
    fine = coarse_crop(crop, fine_voxels)
    coarse = coarse_crop(fine, coarse_voxels)
    seeds = coarse_seeds(seeds, coarse.grid.shape)
    examples = completed_seeds(seeds, coarse)
    seeds = replace(seeds, lesion=examples.lesion)
    outside = examples.background | coarse.rim()
    contrast, steps = _contrast(coarse, seeds, outside)
    texture, deviation = _texture(coarse, int(np.abs(steps).argmax()))
    belief = Belief(coarse, seeds, outside, contrast, np.square(deviation / (np.abs(steps).max() + _FAINTEST)))
    training = SelfTraining(
        coarse.channels.reshape(len(steps), -1),
        texture,
        _PRIOR_WEIGHT * belief.first_odds.ravel(),
        examples.lesion.ravel(),
        examples.background.ravel(),
        crop.settings,
    )
    heard: list[AppearanceClassifier] = []

    def hear(classifier: AppearanceClassifier) -> None:
        belief.revise(classifier.intensity_odds(training.rows), classifier.texture_odds(training.rows))

    def opinion(classifier: AppearanceClassifier) -> NDArray[np.int64]:
        # The first classifier knows only the strokes, which show too little of the lesion to steer the opinion.
        if heard:
            hear(classifier)
        heard.append(classifier)
        return belief.opinion()

    trained = training.run(unmarked(coarse, seeds).ravel(), opinion, progress)
    if len(heard) <= 1:
        hear(trained.estimator_)
    probability = refined(fine, coarse, belief.probability, belief.width)
    return Estimate(resized(probability, crop.grid.shape), tuple(trained.rounds_))


def _contrast(crop: Crop, seeds: Seeds, outside: Mask) -> tuple[Floats, Floats]:
    """The channels mixed so that the background is 0 and the lesion 1, and the step between them in each channel."""
    background = crop.values_in(outside).mean(axis=1)
    steps = np.median(crop.values_in(seeds.lesion), axis=1) - background
    mix = steps / (steps @ steps + _FAINTEST**2)
    contrast = (np.tensordot(mix, crop.channels, 1) - mix @ background).clip(-_OVERSHOOT, 1 + _OVERSHOOT)
    contrast[seeds.excluded] = 0
    return contrast, steps


def _texture(crop: Crop, channel: int) -> tuple[Floats, Floats]:
    """The candidate features as (feature, voxel), and the map of the standard deviation; zeros without texture."""
    names = candidate_features(crop.settings)
    maps = crop.kept(("maps", channel, names), Texture(crop.channels[channel], names, crop.settings).everywhere)
    deviation = maps[names.index("standard_deviation")] if names else np.zeros(crop.grid.shape, np.float32)
    return maps.reshape(len(names), deviation.size), deviation
