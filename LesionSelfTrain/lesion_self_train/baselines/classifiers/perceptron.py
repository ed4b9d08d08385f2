"""Classifiers and regressions with one hidden layer, kept as plain arrays so that they can be saved as data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.kernel_approximation import RBFSampler
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import LinearSVR

from ...crop.samples import Samples
from ...image.volume import Floats
from .budget import fitted_within_budget
from .classifier import Classifier, Scaling

_FOURIER_FEATURES = 400


@dataclass(frozen=True, eq=False)
class _Layers:
    """activation(x · hidden + hidden_bias) · output + output_bias."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    @classmethod
    def of(cls, trained: MLPClassifier | MLPRegressor) -> Self:
        (hidden, output), (hidden_bias, output_bias) = trained.coefs_, trained.intercepts_
        return cls.of_arrays(hidden, hidden_bias, output[:, 0], output_bias[0])

    @classmethod
    def of_arrays(cls, *arrays: NDArray[Any]) -> Self:
        return cls(*(np.asarray(array, np.float32) for array in arrays))

    def _forward(self, rows: Floats, activation: np.ufunc) -> NDArray[np.floating]:
        return np.asarray(activation(rows @ self.hidden + self.hidden_bias) @ self.output + self.output_bias)


class NetworkClassifier(_Layers):
    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        return np.asarray(expit(self._forward(rows, np.tanh)))


class NetworkRegression(_Layers):
    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        return self._forward(rows, np.tanh).clip(0, 1)


class FourierRegression(_Layers):
    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        return self._forward(rows, np.cos).clip(0, 1)


def network_classifier(samples: Samples, scaling: Scaling) -> Classifier:
    network = MLPClassifier((10,), "tanh", solver="lbfgs", alpha=1.0, max_iter=300, random_state=0)
    return Classifier(
        scaling, NetworkClassifier.of(fitted_within_budget(network, scaling(samples.rows), samples.labels))
    )


def network_regression(samples: Samples) -> Classifier:
    scaling = Scaling.of(samples.rows)
    network = MLPRegressor(
        hidden_layer_sizes=(20,), activation="tanh", solver="lbfgs", alpha=3.0, max_iter=150, random_state=0
    )
    return Classifier(
        scaling, NetworkRegression.of(fitted_within_budget(network, scaling(samples.rows), samples.labels))
    )


def support_vector_regression(samples: Samples) -> Classifier:
    """With a Gaussian kernel in random Fourier features (Rahimi and Recht, 2007), so that no support vector is kept."""
    scaling = Scaling.of(samples.rows)
    waves = RBFSampler(gamma=0.5 / len(scaling.weight), n_components=_FOURIER_FEATURES, random_state=0)
    features = waves.fit_transform(scaling(samples.rows))
    line = fitted_within_budget(LinearSVR(epsilon=0.1, C=0.3, max_iter=100, random_state=0), features, samples.labels)
    output = line.coef_ * np.sqrt(2 / _FOURIER_FEATURES)
    rule = FourierRegression.of_arrays(waves.random_weights_, waves.random_offset_, output, line.intercept_[0])
    return Classifier(scaling, rule)
