"""The receiver operating characteristic of a probability map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..image.volume import Floats


@dataclass(frozen=True, eq=False)
class Roc:
    """The curve's corners, from (0, 0) to (1, 1)."""

    false_positive_rate: NDArray[np.float64]
    true_positive_rate: NDArray[np.float64]

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))

    def at(self, false_positive_rates: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(false_positive_rates, self.false_positive_rate, self.true_positive_rate)


def roc_of(lesion: Floats, background: Floats) -> Roc | None:
    """From the probabilities of each class's voxels; there is no curve without both."""
    if not (lesion.size and background.size):
        return None
    # The curve bends only at the lesion's values, which are few beside the background's. scikit-learn ranks them all.
    thresholds = np.unique(lesion)[::-1]
    return Roc(_rates(background, thresholds), _rates(lesion, thresholds))


def _rates(values: Floats, thresholds: Floats) -> NDArray[np.float64]:
    """0, then the shares of the values that are above each threshold and that reach it, then 1."""
    ordered = np.sort(values)
    below = np.column_stack([ordered.searchsorted(thresholds, "right"), ordered.searchsorted(thresholds, "left")])
    return np.concatenate([[0], 1 - below.ravel() / len(values), [1]])
