"""The default method as a model: the stored classifier paints the strokes that the user did not."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi

from ..clean.lesions import TOUCHING
from ..learn.classifier import Classifier
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..prepare.scales import blurred
from ..progress import Progress, part_of
from ..volume import Floats, Mask
from .estimate import Estimate
from .impst_paper import SelfTraining
from .table import METHODS

_REACH = 0.04  # of the box's width: a voxel is sure only if the classifier is sure this far around it
_SURE = 0.9


@dataclass(frozen=True, kw_only=True)
class StrokePainter(SelfTraining):
    """Trains as the paper does, and leaves the outline to the default method."""

    def apply(self, classifier: Classifier, region: Region, marks: Marks, progress: Progress) -> Estimate:
        probability = super().apply(classifier, region, marks, part_of(progress, 0, 0.5)).probability
        painted = _painted(probability, region, marks)
        estimate: Estimate = METHODS["impst"].load()(region, painted, part_of(progress, 0.5, 1))
        return estimate


def _painted(probability: Floats, region: Region, marks: Marks) -> Marks:
    """Add the sure voxels to the user's marks."""
    support = blurred(probability, _REACH * np.array(region.grid.shape))
    free = region.inside & ~(marks.lesion | marks.background | marks.excluded)
    lesion = free & (support > _SURE)
    if region.settings.scope == "marked":
        lesion = _largest(lesion)
    return Marks(marks.lesion | lesion, marks.background, marks.excluded)


def _largest(mask: Mask) -> Mask:
    numbers, _ = ndi.label(mask, TOUCHING)
    return np.asarray(mask & (numbers == np.bincount(numbers[mask], minlength=1).argmax()))


learner = StrokePainter(second_opinion=True)
