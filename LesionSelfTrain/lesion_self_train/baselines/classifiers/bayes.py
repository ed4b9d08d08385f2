"""A Gaussian Bayes classifier, trained once or by self-training.

Both classes share one covariance. The texture features are strongly correlated, and the naive form, which takes
them for independent, measures worse and drifts as it self-trains. With the classes' means μ and shares π, the logit
is x·w + b, where w = Σ⁻¹(μ₁ - μ₀) and b = log(π₁ / π₀) - w·(μ₁ + μ₀) / 2.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ...crop.samples import Samples
from ...image.volume import Floats
from ...impst.self_training import NO_LABEL, ImpstClassifier
from ...progress import Progress
from ...settings import Settings
from .classifier import Classifier, Scaling

_RIDGE = 0.03


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A logit of lesion that is linear in the row x: x·weights + bias."""

    weights: Floats
    bias: Floats

    @classmethod
    def of(cls, trained: BaseEstimator) -> Self:
        return cls(np.asarray(trained.coef_[0], np.float32), np.asarray(trained.intercept_[0], np.float32))

    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        return np.asarray(expit(rows @ self.weights + self.bias))


def bayes(samples: Samples) -> Classifier:
    samples = _more_than_two(samples)
    scaling = Scaling.of(samples.rows)
    return Classifier(scaling, Discriminant.of(_untrained().fit(scaling(samples.rows), samples.labels)))


def self_trained_bayes(
    labelled: Samples, tentative: Samples, second_opinion: bool, settings: Settings, progress: Progress
) -> Classifier:
    """With `second_opinion`, a tentative row joins only under its tentative label; without, that label is unused."""
    labelled = _more_than_two(labelled)
    samples = Samples.joined([labelled, tentative])
    labels = np.concatenate([labelled.labels, np.full(len(tentative.rows), NO_LABEL)])
    scaling = Scaling.of(samples.rows)
    trained = ImpstClassifier(_untrained(), confidence=settings.confidence, max_rounds=settings.max_rounds)
    trained.fit(scaling(samples.rows), labels, samples.labels if second_opinion else None, progress)
    return Classifier(scaling, Discriminant.of(trained.estimator_), tuple(trained.rounds_))


class _RidgedCovariance(BaseEstimator):
    """Unlike shrinkage, a ridge also serves seeds in flat tissue, which have no variance to shrink."""

    def fit(self, rows: Floats) -> Self:
        self.covariance_ = np.cov(rows, rowvar=False, bias=True) + _RIDGE * np.eye(rows.shape[1])
        return self


def _untrained() -> LinearDiscriminantAnalysis:
    return LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=_RidgedCovariance())


def _more_than_two(samples: Samples) -> Samples:
    """scikit-learn wants more rows than classes, and a user may have painted one voxel of each."""
    return samples if len(samples.rows) > 2 else Samples.joined([samples, samples])
