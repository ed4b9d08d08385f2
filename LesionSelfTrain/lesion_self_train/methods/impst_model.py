"""The default method as a model: the stored classifier paints the strokes that the user did not."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage as ndi

from ..learn.classifier import Classifier
from ..learn.opinions.otsu import Contrast
from ..prepare.marks import Marks, with_examples
from ..prepare.region import Region
from ..prepare.scales import blurred
from ..progress import Progress, part_of, silent
from ..volume import Floats, Mask
from . import impst
from .estimate import Estimate
from .impst_paper import SelfTrainedBayes
from .learner import Example
from .working import unmarked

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

    def opinion(self, example: Example, contrast: Contrast) -> Mask:
        if example.region.settings.scope == "all" and not example.marks.lesion.any():
            return super().opinion(example, contrast)  # the box's centre is no example of a lesion here
        return impst.estimate(example.region, example.marks, silent).probability > 0.5

    def apply(self, classifier: Classifier, region: Region, marks: Marks, progress: Progress) -> Estimate:
        labelled = super().apply(classifier, region, marks, part_of(progress, 0, 0.8))
        free = unmarked(region, marks)
        if region.settings.scope == "all":
            marks = replace(marks, lesion=marks.lesion | (free & (blurred(labelled.probability, 1) > _SURE)))
            if not marks.lesion.any():
                return labelled
        elif labelled.probability[with_examples(marks, region).background].mean() <= _MOST_ON_RIM:
            marks = _painted(labelled.probability, free, marks)
        return impst.estimate(region, marks, part_of(progress, 0.8, 1))


def _painted(probability: Floats, free: Mask, marks: Marks) -> Marks:
    """A dab in the lesion, unless the user made one, and background well clear of anything like it."""
    shape = np.array(free.shape)
    offsets = np.ix_(*(((np.arange(size, dtype=np.float32) + 0.5) / size - 0.5) ** 2 for size in free.shape))
    squared_distance = offsets[0] + offsets[1] + offsets[2]
    support = blurred(probability, _LESION_REACH * shape)
    merit = support * np.exp(-squared_distance / (2 * _CENTRAL**2)) * (free & (support > _SURE))
    if not merit.any():
        return marks
    dabs, _ = ndi.label(merit > _CORE * merit.max())
    clear = (blurred(probability, _BACKGROUND_REACH * shape) < _SURELY_NOT) & (squared_distance > _OUTSKIRTS**2)
    lesion = marks.lesion if marks.lesion.any() else dabs == dabs.flat[merit.argmax()]
    return Marks(lesion, marks.background | (clear & free & ~lesion), marks.excluded)


learner = StrokePainter(second_opinion=True)
