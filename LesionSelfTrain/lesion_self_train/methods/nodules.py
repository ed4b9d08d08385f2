"""The review's methods for lung nodules: raw patches, regressed on a likelihood of being lesion."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..features.intensities import PATCH, patch_rows
from ..learn.classifier import Classifier
from ..learn.network import network_regression, support_vector_regression
from ..learn.samples import Samples, drawn
from ..prepare.coarse import coarse_region
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..prepare.scales import blurred, resized
from ..progress import Progress
from .estimate import Estimate
from .learner import Example

_VOXELS = 30_000
_TEACHER_BLUR = 0.7  # voxels
_PATCHES = 200  # from each case, near its lesion and again from anywhere
_MOST_PATCHES = 8000


@dataclass(frozen=True)
class PatchLearner:
    """The teacher is the true outline, blurred."""

    regression: Callable[[Samples], Classifier]

    def columns(self, channels: int) -> int:
        return channels * PATCH**2

    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier:
        samples = Samples.joined(map(_taught_patches, labelled))
        progress(0.5, "Training")
        kept = drawn(np.ones(len(samples.rows), bool), _MOST_PATCHES)
        return self.regression(Samples(samples.rows[kept], samples.labels[kept]))

    def apply(self, classifier: Classifier, region: Region, marks: Marks, progress: Progress) -> Estimate:
        small = coarse_region(region, _VOXELS)
        progress(0, "Classifying")
        likelihood = classifier(patch_rows(small, np.arange(small.inside.size)))
        return Estimate(resized(likelihood.reshape(small.grid.shape), region.grid.shape))


def _taught_patches(example: Example) -> Samples:
    region = coarse_region(example.region, _VOXELS)
    teacher = blurred(resized(example.marks.lesion, region.grid.shape), _TEACHER_BLUR)
    voxels = np.union1d(drawn(teacher > 0.05, _PATCHES), drawn(region.inside, _PATCHES))
    return Samples(patch_rows(region, voxels), teacher.ravel()[voxels])


mtann = PatchLearner(network_regression)
mtsvr = PatchLearner(support_vector_regression)
