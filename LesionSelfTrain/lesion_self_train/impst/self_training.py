"""Improved self-training (Azmi et al., 2011) over any probabilistic classifier."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from ..progress import Progress, silent
from ..rounds import Round

NO_LABEL = -1

SecondOpinion = ArrayLike | Callable[[Any], ArrayLike]


class ImpstClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Self-training in which a sample joins only when a confident classifier and a second opinion agree.

    Args:
        estimator: A classifier with `predict_proba`; Gaussian naive Bayes by default.
        confidence: The probability that the predicted class must reach.
        max_rounds: Training also stops when a round adds nothing.
        per_round: The most samples of each class that a round adds, the most confident first; None for all.
        reconsider: Judge every unlabelled sample anew in each round, rather than keep those that have joined.

    Attributes:
        estimator_: The classifier of the last round.
        rounds_: One `Round` for each training, the first on the labelled samples alone.
        transduction_: The labels that the last round trained on; -1 for samples that never joined.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        confidence: float = 0.9,
        max_rounds: int = 400,
        per_round: int | None = None,
        reconsider: bool = False,
    ) -> None:
        self.estimator = estimator
        self.confidence = confidence
        self.max_rounds = max_rounds
        self.per_round = per_round
        self.reconsider = reconsider

    def fit(
        self, X: ArrayLike, y: ArrayLike, second_opinion: SecondOpinion | None = None, progress: Progress = silent
    ) -> Self:
        """Train on samples whose label in `y` is an integer, or -1 for unlabelled.

        `second_opinion` holds a tentative label for every sample (-1: none), or is a function that gives them
        from each round's classifier. Without it this is plain self-training.
        """
        samples, labels = validate_data(self, X, y)
        self.transduction_ = labels = labels.astype(np.int64)
        unlabelled = np.flatnonzero(labels == NO_LABEL)
        pool = samples[unlabelled]
        self.rounds_: list[Round] = []
        added = 0
        while True:
            progress(len(self.rounds_) / (self.max_rounds + 1), "Self-training")
            known = labels != NO_LABEL
            self.estimator_ = self._fresh_estimator().fit(samples[known], labels[known])
            self.classes_ = self.estimator_.classes_
            probabilities = self.estimator_.predict_proba(pool) if len(pool) else np.empty((0, len(self.classes_)))
            predicted, certainty = self.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1)
            opinion = second_opinion(self.estimator_) if callable(second_opinion) else second_opinion
            tentative = predicted if opinion is None else np.asarray(opinion)[unlabelled]
            differing = np.count_nonzero((tentative != predicted) & (tentative != NO_LABEL)) / max(1, len(pool))
            self.rounds_.append(Round(added, int(known.sum()), float(differing), self.estimator_))
            reliable = (tentative == predicted) & (certainty >= self.confidence)
            new = labels[unlabelled] != predicted if self.reconsider else ~known[unlabelled]
            joining = self._most_certain(reliable & new, predicted, certainty)
            if not (added := len(joining)) or len(self.rounds_) > self.max_rounds:
                return self
            if self.reconsider:
                labels[unlabelled[~reliable]] = NO_LABEL
            labels[unlabelled[joining]] = predicted[joining]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.floating]:
        check_is_fitted(self)
        return np.asarray(self.estimator_.predict_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _fresh_estimator(self) -> Any:
        if self.estimator is not None:
            return clone(self.estimator)
        from sklearn.naive_bayes import GaussianNB  # half a second to import, and no method uses it

        return GaussianNB()

    def _most_certain(
        self, reliable: NDArray[np.bool_], predicted: NDArray[np.int64], certainty: NDArray[np.floating]
    ) -> NDArray[np.intp]:
        candidates = np.flatnonzero(reliable)
        if self.per_round is None:
            return candidates
        ranked = candidates[np.argsort(-certainty[candidates], kind="stable")]
        return np.concatenate([ranked[predicted[ranked] == label][: self.per_round] for label in self.classes_])
