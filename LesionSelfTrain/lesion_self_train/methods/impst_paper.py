"""IMPST as published: 39 texture features, a Bayes classifier, and a threshold as the second opinion."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mode

from ..learn.bayes import self_trained_bayes
from ..learn.classifier import Classifier, Samples
from ..learn.otsu import Contrast
from ..prepare.coarse import coarse_region
from ..prepare.region import Region
from ..progress import Progress, part_of, silent
from ..volume import Mask
from .learner import Example
from .voxels import VoxelLearner
from .working import working

_TENTATIVE = 200  # on each side of the threshold in each unlabelled case, as in the paper
_OWN_TENTATIVE = 600  # when the labelled cases are the only pool: the paper's three images' worth


@dataclass(frozen=True, kw_only=True)
class SelfTraining(VoxelLearner):
    """The pool comes from the unlabelled cases or, if there are none, from the rest of the labelled ones."""

    second_opinion: bool

    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier:
        marked, own_pool, contrasts = [], [], []
        for example in map(working, labelled):
            region, marks = example.region, example.marks
            marked.append(self.marked_samples(example, part_of(progress, 0, 0.8)))
            contrasts.append(Contrast.of(region, marks))
            free = region.inside & ~(marks.lesion | marks.background | marks.excluded)
            own_pool.append(self._tentative(region, free, contrasts[-1], _OWN_TENTATIVE))
        regions = (coarse_region(example.region) for example in unlabelled)
        pool = [self._tentative(other, other.inside, mode(contrasts), _TENTATIVE) for other in regions] or own_pool
        return self_trained_bayes(
            Samples.joined(marked),
            Samples.joined(pool),
            self.second_opinion,
            region.settings,
            part_of(progress, 0.8, 1),
        )

    def _tentative(self, region: Region, free: Mask, contrast: Contrast, most: int) -> Samples:
        opinion = contrast.otsu_opinion(region)
        return self.samples(region, free & opinion, free & ~opinion, most, silent)


estimate = SelfTraining(second_opinion=True)
