"""The paper's pipeline: texture at each voxel, a classifier trained on a few of them, and every voxel labelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.samples import Samples, drawn
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..features.matrix import TextureMatrix
from ..features.names import TEXTURE_FEATURES
from ..image.scales import resized
from ..image.volume import Mask
from ..progress import Progress, part_of, silent
from .classifier_learner import ClassifierLearner
from .classifiers.classifier import Classifier
from .learner import Crops, SeededCrop
from .working_grid import working

_LABELLED = 300  # of each class in each case; it bounds the cost of neighbours and support vectors


@dataclass(frozen=True, kw_only=True)
class VoxelLearner(ClassifierLearner):
    """A `Learner` that is also an `Estimator`: called, it learns from the very crop that it labels."""

    features: Sequence[str] = TEXTURE_FEATURES

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        classifier = self.train([SeededCrop(crop, seeds)], [], part_of(progress, 0, 0.7))
        return Estimate(self.apply(classifier, crop, seeds, part_of(progress, 0.7, 1)).probability, classifier.rounds)

    def columns(self, channels: int) -> int:
        return channels * len(self.features)

    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        probability = TextureMatrix(coarse_crop(crop), self.features).map(classifier, progress)
        return Estimate(resized(probability, crop.grid.shape))

    def samples(self, crop: Crop, lesion: Mask, background: Mask, most: int, progress: Progress) -> Samples:
        """Up to `most` voxels of each mask."""
        groups = drawn(lesion, most), drawn(background, most)
        rows = TextureMatrix(crop, self.features).rows(np.concatenate(groups), progress)
        return Samples.of_classes(*np.split(rows, [len(groups[0])]))

    def seed_samples(self, seeded: SeededCrop, progress: Progress = silent) -> Samples:
        return self.samples(seeded.crop, seeded.seeds.lesion, seeded.seeds.background, _LABELLED, progress)


@dataclass(frozen=True, kw_only=True)
class Supervised(VoxelLearner):
    """Learns from the seeds alone."""

    classifier: Callable[[Samples], Classifier]

    def train(self, labelled: Crops, unlabelled: Crops, progress: Progress) -> Classifier:
        return self.classifier(Samples.joined(self.seed_samples(working(seeded), progress) for seeded in labelled))
