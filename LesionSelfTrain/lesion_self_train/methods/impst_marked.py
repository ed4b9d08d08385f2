"""The default method on a marked lesion: self-train on a coarse grid, then refine the outline."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..clean.outline import refined
from ..features.texture import Texture
from ..learn.appearance import AppearanceClassifier
from ..learn.opinions.belief import Belief
from ..learn.self_training import SelfTraining
from ..prepare.coarse import coarse_marks, coarse_region
from ..prepare.marks import Marks, with_examples
from ..prepare.region import Region
from ..prepare.scales import resized
from ..progress import Progress
from ..select.texture import candidate_features
from ..volume import Floats, Mask
from .estimate import Estimate
from .working import unmarked

# The most voxels for the outline and for learning. They scale the texture window to the lesion, and bound the time.
_VOXELS_2D, _VOXELS_3D = (400_000, 4_000), (2_000_000, 16_000)
_PRIOR_WEIGHT = 5.0
_FAINTEST = 0.05  # of the region's range: a smaller contrast is not magnified any further
_OVERSHOOT = 0.5


def estimate(region: Region, marks: Marks, progress: Progress) -> Estimate:
    fine_voxels, coarse_voxels = _VOXELS_2D if 1 in region.grid.shape else _VOXELS_3D
    fine = coarse_region(region, fine_voxels)
    coarse = coarse_region(fine, coarse_voxels)
    marks = coarse_marks(marks, coarse.grid.shape)
    examples = with_examples(marks, coarse)
    marks = replace(marks, lesion=examples.lesion)
    outside = examples.background | coarse.rim()
    contrast, steps = _contrast(coarse, marks, outside)
    texture, deviation = _texture(coarse, int(np.abs(steps).argmax()))
    belief = Belief(coarse, marks, outside, contrast, np.square(deviation / (np.abs(steps).max() + _FAINTEST)))
    training = SelfTraining(
        coarse.channels.reshape(len(steps), -1),
        texture,
        _PRIOR_WEIGHT * belief.first_odds.ravel(),
        examples.lesion.ravel(),
        examples.background.ravel(),
        region.settings,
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

    trained = training.run(unmarked(coarse, marks).ravel(), opinion, progress)
    if len(heard) <= 1:
        hear(trained.estimator_)
    probability = refined(fine, coarse, belief.probability, belief.width)
    return Estimate(resized(probability, region.grid.shape), tuple(trained.rounds_))


def _contrast(region: Region, marks: Marks, outside: Mask) -> tuple[Floats, Floats]:
    """The channels mixed so that the background is 0 and the lesion 1, and the step between them in each channel."""
    background = region.values_in(outside).mean(axis=1)
    steps = np.median(region.values_in(marks.lesion), axis=1) - background
    mix = steps / (steps @ steps + _FAINTEST**2)
    contrast = (np.tensordot(mix, region.channels, 1) - mix @ background).clip(-_OVERSHOOT, 1 + _OVERSHOOT)
    contrast[marks.excluded] = 0
    return contrast, steps


def _texture(region: Region, channel: int) -> tuple[Floats, Floats]:
    """The candidate features as (feature, voxel), and the map of the standard deviation; zeros without texture."""
    names = candidate_features(region.settings)
    maps = region.kept(("maps", channel, names), Texture(region.channels[channel], names, region.settings).everywhere)
    deviation = maps[names.index("standard_deviation")] if names else np.zeros(region.grid.shape, np.float32)
    return maps.reshape(len(names), deviation.size), deviation
