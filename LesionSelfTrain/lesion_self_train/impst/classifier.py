"""The default method's classifier, and its self-training against the network's opinion."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from ..crop.samples import drawn
from ..image.volume import Floats, Mask
from ..logistic import hinge_terms, logistic_weights
from ..progress import Progress
from ..settings import Settings
from . import constants
from .self_training import NO_LABEL, ImpstClassifier

_ROUNDS = 2
_LABELLED, _POOL = 100, 1000  # of each class
_SHRINKAGE = 0.05
_LEAST_STEP = 0.05


class AppearanceClassifier(ClassifierMixin, BaseEstimator):
    """Lesion (1) or not (0) from standardised columns: `channels` intensities, then texture features.

    A ridge logistic regression on every column, and on a piecewise linear function of the intensities' projection
    onto Fisher's axis, (S + λI)⁻¹(μ₁ - μ₀).
    """

    def __init__(self, channels: int = 1) -> None:
        self.channels = channels

    def fit(self, X: Floats, y: NDArray[np.integer]) -> Self:
        self.classes_ = np.array([0, 1])
        intensities = X[:, : self.channels]
        means = np.array([intensities[y == label].mean(axis=0) for label in self.classes_])
        residuals, step = intensities - means[y], means[1] - means[0]
        axis = np.linalg.solve(residuals.T @ residuals / len(X) + _SHRINKAGE * np.eye(self.channels), step)
        self.axis_ = (axis / (axis @ step + _LEAST_STEP)).astype(np.float32)
        self.origin_ = means[0] @ self.axis_
        terms = np.vstack([*self._intensity_terms(intensities.T), X[:, self.channels :].T]).astype(np.float64)
        weights = logistic_weights(terms, y[np.newaxis], 1 - y[np.newaxis], constants.RIDGE, np)[0].astype(np.float32)
        self.intensity_weights_, self.texture_weights_ = np.split(weights, [len(terms) - X.shape[1] + self.channels])
        return self

    def intensity_logit(self, intensities: Floats) -> Floats:
        """The part of the logit that needs no texture, for an array indexed (channel, ...)."""
        terms = zip(self.intensity_weights_, self._intensity_terms(intensities), strict=True)
        return np.asarray(sum(weight * term for weight, term in terms))

    def decision_function(self, X: Floats) -> Floats:
        intensities, texture = np.split(X, [self.channels], axis=1)
        return np.asarray(self.intensity_logit(intensities.T) + texture @ self.texture_weights_)

    def predict_proba(self, X: Floats) -> Floats:
        lesion = expit(self.decision_function(X))
        return np.column_stack([1 - lesion, lesion])

    def _intensity_terms(self, intensities: Floats) -> list[Floats]:
        contrast = sum(weight * channel for weight, channel in zip(self.axis_, intensities, strict=True)) - self.origin_
        return [*hinge_terms(contrast, np), *(intensities if self.channels > 1 else ())]


def self_trained(
    rows: Floats,
    channels: int,
    seeds: tuple[Mask, Mask],
    opinion: tuple[Mask, Mask],
    settings: Settings,
    progress: Progress,
) -> ImpstClassifier | None:
    """IMPST on rows of (voxel, column), if there is an example of each class.

    `seeds` and `opinion` each mark the lesion's voxels and the background's. A click shows too little of a lesion, and
    nothing of its background, so a few voxels that the opinion is sure of make up each class's labelled ones.
    """
    labelled = []
    for marked, believed in zip(seeds, opinion, strict=True):
        own = drawn(marked, _LABELLED // 2)
        labelled.append(np.concatenate([own, drawn(believed, _LABELLED - len(own))]))
    if not all(map(len, labelled)):
        return None
    groups = [*labelled, *(drawn(believed, _POOL) for believed in opinion)]
    labels, tentative = (np.repeat(each, list(map(len, groups))) for each in ([1, 0, NO_LABEL, NO_LABEL], [1, 0, 1, 0]))
    impst = ImpstClassifier(
        AppearanceClassifier(channels), confidence=settings.confidence, max_rounds=min(_ROUNDS, settings.max_rounds)
    )
    return impst.fit(rows[np.concatenate(groups)], labels, tentative if settings.second_opinion else None, progress)
