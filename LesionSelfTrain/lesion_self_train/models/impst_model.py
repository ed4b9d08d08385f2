"""The default method as a model: the stored classifier paints the strokes that the user did not."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage as ndi

from ..baselines.classifiers.classifier import Classifier
from ..baselines.impst_paper import SelfTrainedBayes
from ..baselines.learner import SeededCrop
from ..baselines.otsu import Contrast
from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds, unmarked
from ..estimate import Estimate
from ..image.scales import blurred
from ..image.volume import Floats, Mask
from ..impst import pipeline as impst
from ..progress import Progress, part_of, silent

# Lengths are shares of the box's width.
_MOST_ON_RIM = 0.05  # a classifier that finds more lesion than this in sure background does not suit the patient
_SURE, _SURELY_NOT = 0.8, 0.01
_LESION_REACH, _BACKGROUND_REACH = 0.04, 0.12  # how far around a voxel the classifier must be that sure
_CENTRAL = 0.2  # of two findings, the user more likely meant the one within this of the box's centre
_CORE = 0.9
_OUTSKIRTS = 0.4


@dataclass(frozen=True, kw_only=True)
class StrokePainter(SelfTrainedBayes):
    """Trains as the paper does, but the default method gives the second opinion, and later the outline."""

    def opinion(self, seeded: SeededCrop, contrast: Contrast) -> Mask:
        if seeded.crop.settings.scope == "all" and not seeded.seeds.lesion.any():
            return super().opinion(seeded, contrast)  # the box's centre is no example of a lesion here
        return impst.estimate(seeded.crop, seeded.seeds, silent).probability > 0.5

    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        labelled = super().apply(classifier, crop, seeds, part_of(progress, 0, 0.8))
        free = unmarked(crop, seeds)
        if crop.settings.scope == "all":
            seeds = replace(seeds, lesion=seeds.lesion | (free & (blurred(labelled.probability, 1) > _SURE)))
            if not seeds.lesion.any():
                return labelled
        elif labelled.probability[completed_seeds(seeds, crop).background].mean() <= _MOST_ON_RIM:
            seeds = _painted(labelled.probability, free, seeds)
        return impst.estimate(crop, seeds, part_of(progress, 0.8, 1))


def _painted(probability: Floats, free: Mask, seeds: Seeds) -> Seeds:
    """A dab in the lesion, unless the user made one, and background well clear of anything like it."""
    shape = np.array(free.shape)
    offsets = np.ix_(*(((np.arange(size, dtype=np.float32) + 0.5) / size - 0.5) ** 2 for size in free.shape))
    squared_distance = offsets[0] + offsets[1] + offsets[2]
    support = blurred(probability, _LESION_REACH * shape)
    merit = support * np.exp(-squared_distance / (2 * _CENTRAL**2)) * (free & (support > _SURE))
    if not merit.any():
        return seeds
    dabs, _ = ndi.label(merit > _CORE * merit.max())
    clear = (blurred(probability, _BACKGROUND_REACH * shape) < _SURELY_NOT) & (squared_distance > _OUTSKIRTS**2)
    lesion = seeds.lesion if seeds.lesion.any() else dabs == dabs.flat[merit.argmax()]
    return Seeds(lesion, seeds.background | (clear & free & ~lesion), seeds.excluded)


learner = StrokePainter(second_opinion=True)
