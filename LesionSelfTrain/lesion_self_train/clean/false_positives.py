"""Remove what has a lesion's texture but not its intensity."""

import numpy as np
from scipy import ndimage as ndi

from ..grid import TOUCHING
from ..learn.opinions.otsu import Contrast
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..volume import Floats

_DOUBT = 0.25  # what is left of a removed voxel's probability, which keeps the order for the ROC curve


def without_false_positives(probability: Floats, region: Region, marks: Marks) -> Floats:
    """Drop voxels nearer the background's intensity, then findings that nowhere reach the strokes' median."""
    values = Contrast.of(region, marks).values(region)
    lesion, background = np.median(values[marks.lesion]), np.median(values[marks.background])
    found = (probability > 0.5) & (values >= (lesion + background) / 2)
    numbers, count = ndi.label(found, TOUCHING)
    real = np.zeros(count + 1, bool)
    real[numbers[found & (values >= lesion)]] = True
    return np.where(real[numbers], probability, _DOUBT * probability)
