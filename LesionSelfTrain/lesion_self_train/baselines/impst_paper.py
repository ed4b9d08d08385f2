"""IMPST as published: 39 texture features, a Bayes classifier, and a threshold as the second opinion."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import mode

from ..crop.samples import Samples
from ..crop.seeds import unmarked
from ..image.volume import Mask
from ..progress import Progress, part_of, silent
from .classifiers.bayes import self_trained_bayes
from .classifiers.classifier import Classifier
from .learner import SeededCrop
from .otsu import Contrast
from .voxels import VoxelLearner
from .working_grid import coarse_seeded, working

_TENTATIVE = 200  # on each side of the threshold in each unlabelled case, as in the paper
_OWN_TENTATIVE = 600  # when the labelled cases are the only pool: the paper's three images' worth


@dataclass(frozen=True, kw_only=True)
class SelfTrainedBayes(VoxelLearner):
    """The pool comes from the unlabelled cases or, if there are none, from the rest of the labelled ones."""

    second_opinion: bool

    def fit(self, labelled: Iterable[SeededCrop], unlabelled: Iterable[SeededCrop], progress: Progress) -> Classifier:
        marked, own_pool, contrasts = [], [], []
        for seeded in map(working, labelled):
            marked.append(self.marked_samples(seeded, part_of(progress, 0, 0.8)))
            contrasts.append(Contrast.of(seeded.crop, seeded.seeds))
            own_pool.append(self._tentative(seeded, contrasts[-1], _OWN_TENTATIVE))
        pool = [self._tentative(coarse_seeded(other), mode(contrasts), _TENTATIVE) for other in unlabelled] or own_pool
        samples = Samples.joined(marked), Samples.joined(pool)
        return self_trained_bayes(*samples, self.second_opinion, seeded.crop.settings, part_of(progress, 0.8, 1))

    def opinion(self, seeded: SeededCrop, contrast: Contrast) -> Mask:
        """Each voxel's tentative label."""
        return contrast.otsu_opinion(seeded.crop)

    def _tentative(self, seeded: SeededCrop, contrast: Contrast, most: int) -> Samples:
        free, opinion = unmarked(seeded.crop, seeded.seeds), self.opinion(seeded, contrast)
        return self.samples(seeded.crop, free & opinion, free & ~opinion, most, silent)


estimate = SelfTrainedBayes(second_opinion=True)
