"""The review's methods for lung nodules: raw patches, regressed on a likelihood of being lesion.

MTANN is the massive training artificial neural network (Suzuki et al., Medical Physics 30, 2003); MTSVR puts support
vector regression in the network's place.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.samples import Samples, drawn
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..image.scales import blurred, resized
from ..progress import Progress
from .classifier_learner import ClassifierLearner
from .classifiers.classifier import Classifier
from .classifiers.perceptron import network_regression, support_vector_regression
from .intensities import PATCH, patch_rows
from .learner import Crops, SeededCrop

_VOXELS = 30_000
_TARGET_BLUR = 0.7  # voxels
_PATCHES = 200  # from each case, near its lesion and again from anywhere
_MOST_PATCHES = 8000


@dataclass(frozen=True)
class PatchLearner(ClassifierLearner):
    """The target, Suzuki's teaching image, is the true mask, blurred."""

    regression: Callable[[Samples], Classifier]

    def columns(self, channels: int) -> int:
        return channels * PATCH**2

    def train(self, labelled: Crops, unlabelled: Crops, progress: Progress) -> Classifier:
        samples = Samples.joined(map(_patches, labelled))
        progress(0.5, "Training")
        kept = drawn(np.ones(len(samples.rows), bool), _MOST_PATCHES)
        return self.regression(Samples(samples.rows[kept], samples.labels[kept]))

    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        small = coarse_crop(crop, _VOXELS)
        progress(0, "Classifying")
        likelihood = classifier(patch_rows(small, np.arange(small.inside.size)))
        return Estimate(resized(likelihood.reshape(small.grid.shape), crop.grid.shape))


def _patches(seeded: SeededCrop) -> Samples:
    crop = coarse_crop(seeded.crop, _VOXELS)
    target = blurred(resized(seeded.seeds.lesion, crop.grid.shape), _TARGET_BLUR)
    voxels = np.union1d(drawn(target > 0.05, _PATCHES), drawn(crop.inside, _PATCHES))
    return Samples(patch_rows(crop, voxels), target.ravel()[voxels])


mtann: ClassifierLearner = PatchLearner(network_regression)
mtsvr: ClassifierLearner = PatchLearner(support_vector_regression)
