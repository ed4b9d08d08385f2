"""The default method's classifier."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from ..image.volume import Floats

_KNOTS = (0, 0.5, 1)  # on the scale from the background's mean to the lesion's
_NEWTON_STEPS = 5
_RIDGE = 0.0007
_INTENSITY_SHRINKAGE = 0.05
_TEXTURE_SHRINKAGE = 0.3
_TEXTURE_WEIGHT = 0.28
_TEXTURE_LIMIT = 4


class AppearanceClassifier(ClassifierMixin, BaseEstimator):
    """Lesion (1) or not (0) from standardised columns: `channels` intensities, texture, and last the prior log-odds.

    Intensities enter a logistic regression that may bend, so a lesion can lie between darker and brighter
    tissue. Texture enters a discriminant of its own with a bounded say: windows straddle the outline, and a free
    fit would learn the last round's mistakes from them. Both classes weigh the same.
    """

    def __init__(self, channels: int = 1) -> None:
        self.channels = channels

    def fit(self, X: Floats, y: NDArray[np.integer]) -> Self:
        self.classes_ = np.array([0, 1])
        lesion = y == 1
        self.axis_, _ = _discriminant(X[:, : self.channels], lesion, _INTENSITY_SHRINKAGE)
        self.span_ = [float((X[group, : self.channels] @ self.axis_).mean()) for group in (~lesion, lesion)]
        self.texture_axis_, self.texture_offset_ = _discriminant(X[:, self.channels : -1], lesion, _TEXTURE_SHRINKAGE)
        self.weights_ = _logistic(self._bent(X), lesion)
        return self

    def intensity_odds(self, X: Floats) -> Floats:
        return self.weights_ @ self._bent(X)

    def texture_odds(self, X: Floats) -> Floats:
        odds = X[:, self.channels : -1] @ self.texture_axis_ - self.texture_offset_
        return np.asarray(_TEXTURE_WEIGHT * odds.clip(-_TEXTURE_LIMIT, _TEXTURE_LIMIT))

    def predict_proba(self, X: Floats) -> Floats:
        lesion = expit(self.intensity_odds(X) + self.texture_odds(X) + X[:, -1])
        return np.column_stack([1 - lesion, lesion])

    def _bent(self, X: Floats) -> Floats:
        """Terms indexed (term, sample): a constant, the intensities, and a hinge at each knot."""
        intensities = X[:, : self.channels].T
        low, high = self.span_
        along = (self.axis_ @ intensities - low) / max(high - low, 1e-3)
        return np.vstack([np.ones_like(along), intensities, *(2 * np.maximum(0, along - knot) for knot in _KNOTS)])


def _discriminant(rows: Floats, lesion: NDArray[np.bool_], shrinkage: float) -> tuple[Floats, float]:
    """Fisher's axis, and where on it the classes meet."""
    groups = rows[lesion], rows[~lesion]
    means = [group.mean(axis=0) for group in groups]
    scatter = sum((group - mean).T @ (group - mean) / len(group) for group, mean in zip(groups, means, strict=True))
    axis = np.linalg.solve(scatter / 2 + shrinkage * np.eye(rows.shape[1]), means[0] - means[1])
    return axis.astype(np.float32), float(axis @ (means[0] + means[1]) / 2)


def _logistic(terms: Floats, lesion: NDArray[np.bool_]) -> Floats:
    """A few Newton steps. scikit-learn's solvers spend longer on checks than this takes, in every round."""
    design = terms.astype(np.float64)
    share = np.where(lesion, 0.5 / lesion.sum(), 0.5 / (~lesion).sum())
    ridge = np.diag([1e-6, *[_RIDGE] * (len(terms) - 1)])
    weights = np.zeros(len(terms))
    for _ in range(_NEWTON_STEPS):
        p = expit(weights @ design)
        curvature = (design * (share * p * (1 - p))) @ design.T + ridge
        weights += np.linalg.solve(curvature, design @ (share * (lesion - p)) - ridge @ weights)
    return weights.astype(np.float32)
