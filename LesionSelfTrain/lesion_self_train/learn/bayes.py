"""Gaussian naive Bayes, trained once or by self-training."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from ..progress import Progress
from ..settings import Settings
from ..volume import Floats
from .classifier import Classifier, Samples, Scaling
from .impst import NO_LABEL, ImpstClassifier

_SMOOTHING = 1e-2  # added to every variance: a stroke in flat tissue has none of its own
_PER_ROUND = 50  # of each class


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """Each class's statistics, the background's first."""

    means: Floats
    variances: Floats
    priors: Floats

    def __post_init__(self) -> None:
        if min(self.variances.min(), self.priors.min()) <= 0:
            raise ValueError("variances and priors must be positive")

    @classmethod
    def of(cls, trained: GaussianNB) -> NaiveBayes:
        variances = trained.var_.clip(_SMOOTHING / 100)  # the smoothing is relative, so flat rows get none
        return cls(*(np.asarray(part, np.float32) for part in (trained.theta_, variances, trained.class_prior_)))

    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        background, lesion = (
            np.log(prior) - (np.square(rows - mean) @ (1 / variance) + np.log(variance).sum()) / 2
            for mean, variance, prior in zip(self.means, self.variances, self.priors, strict=True)
        )
        return np.asarray(expit(lesion - background))


def bayes(samples: Samples) -> Classifier:
    scaling = Scaling.of(samples.rows)
    trained = GaussianNB(var_smoothing=_SMOOTHING).fit(scaling(samples.rows), samples.labels)
    return Classifier(scaling, NaiveBayes.of(trained))


def self_trained_bayes(
    labelled: Samples, tentative: Samples, second_opinion: bool, settings: Settings, progress: Progress
) -> Classifier:
    """With `second_opinion`, a tentative row joins only under its tentative label; without, that label is unused."""
    samples = Samples.joined([labelled, tentative])
    labels = np.concatenate([labelled.labels, np.full(len(tentative.rows), NO_LABEL)])
    scaling = Scaling.of(samples.rows)
    trained = ImpstClassifier(
        GaussianNB(var_smoothing=_SMOOTHING),
        confidence=settings.confidence,
        max_rounds=settings.max_rounds,
        per_round=_PER_ROUND,
    ).fit(scaling(samples.rows), labels, samples.labels if second_opinion else None, progress)
    return Classifier(scaling, NaiveBayes.of(trained.estimator_), tuple(trained.rounds_))
