"""The paper's second opinion: a threshold, whose direction carries over from one patient to the next.

Otsu's thresholds maximise the variance between the classes, Σₖ ωₖ (μₖ - μ)² (IEEE Trans. Syst. Man Cybern. 9, 1979).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from skimage.filters import threshold_multiotsu, threshold_otsu

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..image.volume import Floats, Mask

_BINS = 64


@dataclass(frozen=True)
class Contrast:
    """The channel in which the lesion stands out most, and whether it is bright there."""

    channel: int
    bright: bool

    @classmethod
    def of(cls, crop: Crop, seeds: Seeds) -> Self:
        steps = crop.channels[:, seeds.lesion].mean(axis=1) - crop.channels[:, seeds.background].mean(axis=1)
        channel = int(abs(steps).argmax())
        return cls(channel, bool(steps[channel] >= 0))

    def values(self, crop: Crop) -> Floats:
        """That channel within 0..1, turned so that the lesion is bright."""
        values: Floats = crop.channels[self.channel].clip(0, 1)
        return values if self.bright else 1 - values

    def otsu_opinion(self, crop: Crop) -> Mask:
        """The lesion's side of Otsu's threshold."""
        values = self.values(crop)
        return values > float(threshold_otsu(values[crop.inside]))


def otsu_thresholds(values: Floats, classes: int) -> list[float]:
    """The ascending thresholds between `classes` classes of values within 0..1, or as many as the values allow."""
    counts, edges = np.histogram(values, _BINS, (0, 1))
    classes = min(classes, int(np.count_nonzero(counts)))
    if classes < 2:
        return []
    return list(threshold_multiotsu(classes=classes, hist=(counts, edges[1:])).tolist())
