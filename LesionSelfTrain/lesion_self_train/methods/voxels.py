"""The paper's pipeline: texture at each voxel, a classifier trained on a few of them, and every voxel labelled."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..features.names import TEXTURE_FEATURES
from ..features.table import TextureTable
from ..learn.classifier import Classifier
from ..learn.samples import Samples, drawn
from ..prepare.coarse import coarse_region
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..prepare.scales import resized
from ..progress import Progress, part_of, silent
from ..volume import Mask
from .estimate import Estimate
from .learner import Example
from .working import working

_LABELLED = 300  # of each class in each case; it bounds the cost of neighbours and support vectors


@dataclass(frozen=True, kw_only=True)
class VoxelLearner(ABC):
    """A `Learner` that is also an `Estimator`: called, it learns from the very region that it labels."""

    features: Sequence[str] = TEXTURE_FEATURES

    def __call__(self, region: Region, marks: Marks, progress: Progress) -> Estimate:
        classifier = self.fit([Example(region, marks)], [], part_of(progress, 0, 0.7))
        return Estimate(self.apply(classifier, region, marks, part_of(progress, 0.7, 1)).probability, classifier.rounds)

    def columns(self, channels: int) -> int:
        return channels * len(self.features)

    @abstractmethod
    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier: ...

    def apply(self, classifier: Classifier, region: Region, marks: Marks, progress: Progress) -> Estimate:
        probability = TextureTable(coarse_region(region), self.features).map(classifier, progress)
        return Estimate(resized(probability, region.grid.shape))

    def samples(self, region: Region, lesion: Mask, background: Mask, most: int, progress: Progress) -> Samples:
        """Up to `most` voxels of each mask."""
        groups = drawn(lesion, most), drawn(background, most)
        rows = TextureTable(region, self.features).rows(np.concatenate(groups), progress)
        return Samples.of_classes(*np.split(rows, [len(groups[0])]))

    def marked_samples(self, example: Example, progress: Progress = silent) -> Samples:
        return self.samples(example.region, example.marks.lesion, example.marks.background, _LABELLED, progress)


@dataclass(frozen=True, kw_only=True)
class Supervised(VoxelLearner):
    """Learns from the marked voxels alone."""

    classifier: Callable[[Samples], Classifier]

    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier:
        return self.classifier(Samples.joined(self.marked_samples(working(example), progress) for example in labelled))
