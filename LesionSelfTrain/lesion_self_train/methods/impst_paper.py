"""IMPST as published: 39 texture features, a Bayes classifier, and a threshold as the second opinion."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mode

from ..learn.bayes import self_trained_bayes
from ..learn.classifier import Classifier
from ..learn.opinions.otsu import Contrast
from ..learn.samples import Samples
from ..progress import Progress, part_of, silent
from ..volume import Mask
from .learner import Example
from .voxels import VoxelLearner
from .working import coarse_example, unmarked, working

_TENTATIVE = 200  # on each side of the threshold in each unlabelled case, as in the paper
_OWN_TENTATIVE = 600  # when the labelled cases are the only pool: the paper's three images' worth


@dataclass(frozen=True, kw_only=True)
class SelfTrainedBayes(VoxelLearner):
    """The pool comes from the unlabelled cases or, if there are none, from the rest of the labelled ones."""

    second_opinion: bool

    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier:
        marked, own_pool, contrasts = [], [], []
        for example in map(working, labelled):
            marked.append(self.marked_samples(example, part_of(progress, 0, 0.8)))
            contrasts.append(Contrast.of(example.region, example.marks))
            own_pool.append(self._tentative(example, contrasts[-1], _OWN_TENTATIVE))
        pool = [self._tentative(coarse_example(other), mode(contrasts), _TENTATIVE) for other in unlabelled] or own_pool
        samples = Samples.joined(marked), Samples.joined(pool)
        return self_trained_bayes(*samples, self.second_opinion, example.region.settings, part_of(progress, 0.8, 1))

    def opinion(self, example: Example, contrast: Contrast) -> Mask:
        """Each voxel's tentative label."""
        return contrast.otsu_opinion(example.region)

    def _tentative(self, example: Example, contrast: Contrast, most: int) -> Samples:
        free, opinion = unmarked(example.region, example.marks), self.opinion(example, contrast)
        return self.samples(example.region, free & opinion, free & ~opinion, most, silent)


estimate = SelfTrainedBayes(second_opinion=True)
