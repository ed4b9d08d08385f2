"""Remove what has a lesion's texture but not its intensity."""

import numpy as np
from scipy import ndimage as ndi

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..image.grid import TOUCHING
from ..image.volume import Floats
from .otsu import Contrast

_DOUBT = 0.25  # what is left of a removed voxel's probability, which keeps the order for the ROC curve


def without_false_positives(probability: Floats, crop: Crop, seeds: Seeds) -> Floats:
    """Drop voxels nearer the background's intensity, then components that nowhere reach the lesion seeds' median."""
    values = Contrast.of(crop, seeds).values(crop)
    lesion, background = np.median(values[seeds.lesion]), np.median(values[seeds.background])
    found = (probability > 0.5) & (values >= (lesion + background) / 2)
    numbers, count = ndi.label(found, TOUCHING)
    real = np.zeros(count + 1, bool)
    real[numbers[found & (values >= lesion)]] = True
    return np.where(real[numbers], probability, _DOUBT * probability)
