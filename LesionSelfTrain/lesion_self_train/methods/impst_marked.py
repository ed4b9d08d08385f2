"""The default method on a marked lesion: self-train on a coarse grid, then refine the outline."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..clean.outline import refined
from ..features.texture import Texture
from ..learn.appearance import AppearanceClassifier
from ..learn.belief import Belief
from ..learn.self_training import SelfTraining
from ..prepare.coarse import coarse_marks, coarse_region
from ..prepare.marks import Marks, with_examples
from ..prepare.region import Region
from ..progress import Progress
from ..select.texture import candidate_features
from ..volume import Floats, Mask
from .estimate import Estimate

# A fixed number of voxels scales the texture window to the lesion, and bounds the time.
_VOXELS_2D, _VOXELS_3D = 4_000, 16_000
_PRIOR_WEIGHT = 5.0
_PRIOR_BIAS = 1.0
_FAINTEST = 0.05  # of the region's range: a smaller contrast is not magnified any further
_OVERSHOOT = 0.5


def estimate(region: Region, marks: Marks, progress: Progress) -> Estimate:
    coarse = coarse_region(region, _VOXELS_2D if 1 in region.grid.shape else _VOXELS_3D)
    marks = coarse_marks(marks, coarse.grid.shape)
    examples = with_examples(marks, coarse)
    marks = replace(marks, lesion=examples.lesion)
    contrast, steps = _contrast(coarse, marks, examples.background | coarse.rim())
    texture, deviation = _texture(coarse, int(np.abs(steps).argmax()))
    belief = Belief(coarse, marks, contrast, np.square(deviation / (np.abs(steps).max() + _FAINTEST)))
    training = SelfTraining(
        coarse.channels.reshape(len(steps), -1),
        texture,
        _PRIOR_WEIGHT * belief.first_odds.ravel() + _PRIOR_BIAS,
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

    unlabelled = coarse.inside & ~(marks.lesion | marks.background | marks.excluded)
    trained = training.run(unlabelled.ravel(), opinion, progress)
    if len(heard) <= 1:
        hear(trained.estimator_)
    return Estimate(refined(region, coarse, belief.probability, belief.width), tuple(trained.rounds_))


def _contrast(region: Region, marks: Marks, outside: Mask) -> tuple[Floats, Floats]:
    """The channels mixed so that the background is 0 and the lesion 1, and the step between them in each channel."""
    background = region.channels[:, outside].mean(axis=1)
    steps = np.median(region.channels[:, marks.lesion], axis=1) - background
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
