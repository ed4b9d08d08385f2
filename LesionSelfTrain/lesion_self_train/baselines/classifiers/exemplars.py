"""Classifiers that keep training rows, and so are never saved."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from ...crop.samples import Samples
from ...image.volume import Floats
from .classifier import Classifier, Scaling

_NEIGHBOURS = 10
_STEEPNESS = 3  # puts the margins at probabilities of 0.05 and 0.95


def nearest_neighbours(samples: Samples) -> Classifier:
    scaling = Scaling.of(samples.rows)
    _, counts = np.unique(samples.labels, return_counts=True)
    voters = min(_NEIGHBOURS, 2 * int(counts.min()) - 1)  # a few seeds must be able to win the vote
    trained = KNeighborsClassifier(voters, algorithm="brute").fit(scaling(samples.rows), samples.labels)
    return Classifier(scaling, lambda rows: trained.predict_proba(rows)[:, 1])


def support_vector_machine(samples: Samples, scaling: Scaling | None = None) -> Classifier:
    """p = sigmoid(3 f(x)), where f(x) = Σᵢ wᵢ exp(-|x - xᵢ|² / columns) + b over the support vectors xᵢ."""
    scaling = scaling or Scaling.of(samples.rows)
    gamma = 1 / len(scaling.weight)
    trained = SVC(gamma=gamma, class_weight="balanced").fit(scaling(samples.rows), samples.labels)
    vectors, weights = trained.support_vectors_.astype(np.float32), trained.dual_coef_[0].astype(np.float32)

    def probability(rows: Floats) -> NDArray[np.floating]:
        # The same as decision_function, but as matrix products it is several times quicker.
        return np.asarray(expit(_STEEPNESS * (rbf_kernel(rows, vectors, gamma) @ weights + trained.intercept_[0])))

    return Classifier(scaling, probability)
