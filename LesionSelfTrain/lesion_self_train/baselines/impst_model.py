"""The default method as a model: a stored classifier clicks on the lesion where the roi alone would mislead."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage as ndi

from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds, unmarked
from ..estimate import Estimate
from ..image.scales import blurred
from ..image.volume import Floats, Mask
from ..impst import pipeline
from ..progress import Progress, part_of, silent
from .classifiers.classifier import Classifier
from .impst_paper import SelfTrainedBayes
from .learner import Learner, SeededCrop
from .otsu import Contrast

_SURE = 0.8
_MOST_ON_RIM = 0.05  # a classifier that finds more lesion than this in sure background does not suit the patient
_LEAST_AGREEMENT = 0.1  # the classifier's mean probability within an outline that it lets stand
_MOST_SHARED = 0.1  # of the first outline: a second that covers more is the same lesion, and drawn worse
_REACH = 0.04  # of the crop's width: how far around a click the classifier must be sure
_CORE = 0.9  # of the highest support


@dataclass(frozen=True, kw_only=True)
class _DefaultLearner(SelfTrainedBayes):
    """Trains as the paper does, but the default method gives the second opinion, and later the outline.

    A voxel classifier from other patients draws worse than the default method does, so it never shapes an outline.
    It only chooses what to outline, and only when it rejects the default's choice.
    """

    def opinion(self, seeded: SeededCrop, contrast: Contrast) -> Mask:
        if seeded.crop.settings.scope == "all" and not seeded.seeds.lesion.any():
            return super().opinion(seeded, contrast)  # the roi's centre is no example of a lesion here
        return pipeline.estimate(seeded.crop, seeded.seeds, silent).probability > 0.5

    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        if seeds.lesion.any() or seeds.previous is not None:
            return pipeline.estimate(crop, seeds, progress)
        classified = super().apply(classifier, crop, seeds, part_of(progress, 0, 0.6))
        probability, free = classified.probability, unmarked(crop, seeds)
        if crop.settings.scope == "all":
            sure = free & (blurred(probability, 1) > _SURE)
            return (
                pipeline.estimate(crop, replace(seeds, lesion=sure), part_of(progress, 0.6, 1))
                if sure.any()
                else classified
            )
        alone = pipeline.estimate(crop, seeds, part_of(progress, 0.6, 0.8))
        outline = alone.probability > 0.5
        if (
            probability[outline].sum() > _LEAST_AGREEMENT * outline.sum()
            or probability[completed_seeds(seeds, crop).background].mean() > _MOST_ON_RIM
            or not (click := _click(probability, free)).any()
            or outline[click].any()
        ):
            return alone
        other = pipeline.estimate(crop, replace(seeds, lesion=click), part_of(progress, 0.8, 1))
        return alone if (other.probability[outline] > 0.5).sum() > _MOST_SHARED * outline.sum() else other


def _click(probability: Floats, free: Mask) -> Mask:
    """A dab where the classifier is surest, if it is sure anywhere."""
    support = blurred(probability, _REACH * np.array(free.shape)) * free
    if support.max() < _SURE:
        return np.zeros_like(free)
    dabs, _ = ndi.label(support > _CORE * support.max())
    return np.asarray(dabs == dabs.flat[support.argmax()])


learner: Learner = _DefaultLearner(second_opinion=True)
