"""The receiver operating characteristic of a probability map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, roc_curve

from ..image.volume import Floats


@dataclass(frozen=True, eq=False)
class Roc:
    """The curve's corners, from (0, 0) to (1, 1)."""

    false_positive_rate: NDArray[np.float64]
    true_positive_rate: NDArray[np.float64]

    @property
    def area(self) -> float:
        return float(auc(self.false_positive_rate, self.true_positive_rate))

    def at(self, false_positive_rates: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(false_positive_rates, self.false_positive_rate, self.true_positive_rate)


def roc_of(lesion: Floats, background: Floats) -> Roc | None:
    """From the probabilities of each class's voxels; there is no curve without both."""
    if not (lesion.size and background.size):
        return None
    # Most of a large image shares one value, so each value goes in once, with its count as its weight.
    values, counts = zip(*(np.unique(part, return_counts=True) for part in (lesion, background)), strict=True)
    labels = np.repeat([True, False], [len(part) for part in values])
    false_rate, true_rate, _ = roc_curve(labels, np.concatenate(values), sample_weight=np.concatenate(counts))
    return Roc(false_rate, true_rate)
