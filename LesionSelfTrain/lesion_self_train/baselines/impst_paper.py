"""IMPST as published: 39 texture features, a Bayes classifier, and a threshold as the second opinion.

Azmi, Norozi, Anbiaee, Salehi and Amirzadi, Journal of Medical Signals and Sensors 1(2), 2011.
"""

from dataclasses import dataclass
from statistics import mode

from ..crop.samples import Samples
from ..crop.seeds import unmarked
from ..image.volume import Mask
from ..progress import Progress, part_of, silent
from .classifiers.bayes import self_trained_bayes
from .classifiers.classifier import Classifier
from .learner import Crops, SeededCrop
from .otsu import Contrast
from .voxels import VoxelLearner
from .working_grid import coarse_seeded, working

_TENTATIVE = 200  # on each side of the threshold in each unlabelled case, as in the paper
_OWN_TENTATIVE = 600  # when the labelled cases are the only pool: the paper's three images' worth


@dataclass(frozen=True, kw_only=True)
class SelfTrainedBayes(VoxelLearner):
    """The pool comes from the unlabelled cases or, if there are none, from the rest of the labelled ones."""

    second_opinion: bool

    def train(self, labelled: Crops, unlabelled: Crops, progress: Progress) -> Classifier:
        seeds, own_pool, contrasts = [], [], []
        for seeded in map(working, labelled):
            seeds.append(self.seed_samples(seeded, part_of(progress, 0, 0.8)))
            contrasts.append(Contrast.of(seeded.crop, seeded.seeds))
            own_pool.append(self._tentative(seeded, contrasts[-1], _OWN_TENTATIVE))
        pool = [self._tentative(coarse_seeded(other), mode(contrasts), _TENTATIVE) for other in unlabelled] or own_pool
        samples = Samples.joined(seeds), Samples.joined(pool)
        settings = seeded.crop.settings
        second_opinion = self.second_opinion and settings.second_opinion
        return self_trained_bayes(*samples, second_opinion, settings, part_of(progress, 0.8, 1))

    def opinion(self, seeded: SeededCrop, contrast: Contrast) -> Mask:
        """Each voxel's tentative label."""
        return contrast.otsu_opinion(seeded.crop)

    def _tentative(self, seeded: SeededCrop, contrast: Contrast, most: int) -> Samples:
        free, opinion = unmarked(seeded.crop, seeded.seeds), self.opinion(seeded, contrast)
        return self.samples(seeded.crop, free & opinion, free & ~opinion, most, silent)


impst: VoxelLearner = SelfTrainedBayes(second_opinion=True)
