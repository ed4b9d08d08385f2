"""A convolutional restricted Boltzmann machine that models images and their labels together.

Visible units v are Gaussian with unit variance, and hidden map k is binary (Lee et al., ICML 2009):

    p(hₖ = 1 | v) = sigmoid(aₖ), where aₖ = Wₖ ⋆ v + bₖ        E[v | h] = Σₖ Wₖ * hₖ

Each position also has a label y, joined to its hidden units by uₖ (Larochelle and Bengio, ICML 2008):

    p(y = 1 | v) = sigmoid(c + Σₖ softplus(aₖ + uₖ) - softplus(aₖ))

Training ascends log p(y | v) + β log p(v), the second by one step of contrastive divergence, as van Tulder and
de Bruijne do for lung CT (IEEE Trans. Med. Imaging 35, 2016).
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from ...image.volume import Floats
from ...progress import Progress

FILTERS = 24
WIDTH = 7
_GENERATIVE = 0.02  # β
_LEARNING_RATE = 0.05
_MOMENTUM = 0.9
_DECAY = 0.002


@dataclass(frozen=True, eq=False)
class Rbm:
    """Images are indexed (image, row, column, channel), and `filters` (channel * WIDTH², filter)."""

    filters: Floats
    bias: Floats

    def hidden(self, images: Floats) -> Floats:
        """p(h | v) wherever a filter fits, indexed (image, row, column, filter)."""
        return np.asarray(expit(_windows(images) @ self.filters + self.bias))

    def visible(self, hidden: Floats) -> Floats:
        """E[v | h], which is complete only WIDTH - 1 pixels in from the edge."""
        count, rows, columns, _ = hidden.shape
        parts = (hidden @ self.filters.T).reshape(count, rows, columns, -1, WIDTH, WIDTH)
        images = np.zeros((count, rows + WIDTH - 1, columns + WIDTH - 1, parts.shape[3]), np.float32)
        for row, column in product(range(WIDTH), repeat=2):
            images[:, row : row + rows, column : column + columns] += parts[..., row, column]
        return images


def train_rbm(batch: Callable[[], tuple[Floats, Floats]], channels: int, steps: int, progress: Progress) -> Rbm:
    """`batch()` gives standardised images, and labels wherever a filter fits."""
    random = np.random.default_rng(0)
    filters = 0.02 * random.standard_normal((channels * WIDTH**2, FILTERS), np.float32)
    rbm = Rbm(filters, np.full(FILTERS, -1, np.float32))
    label_weights, label_bias = random.standard_normal(FILTERS, np.float32), np.zeros(1, np.float32)
    parameters = [rbm.filters, rbm.bias, label_weights, label_bias]
    velocities = [np.zeros_like(array) for array in parameters]
    for step in range(steps):
        progress(step / steps, "Training")
        images, labels = batch()
        gradients = discriminative_gradients(rbm, label_weights, label_bias, images, labels)
        for gradient, generative in zip(gradients, contrastive_divergence(rbm, images, random), strict=False):
            gradient += _GENERATIVE * generative
        gradients[0] -= _DECAY * rbm.filters
        for array, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
            velocity[:] = _MOMENTUM * velocity + gradient / max(1.0, float(np.linalg.norm(gradient)))
            array += _LEARNING_RATE * (1 - step / steps) * velocity
    return rbm


def discriminative_gradients(
    rbm: Rbm, label_weights: Floats, label_bias: Floats, images: Floats, labels: Floats
) -> list[Floats]:
    """Of the mean log p(y | v), with respect to W, b, u and c."""
    rows = _windows(images).reshape(labels.size, -1)
    without = rows @ rbm.filters + rbm.bias
    with_label = without + label_weights
    logit = label_bias + (np.logaddexp(0, with_label) - np.logaddexp(0, without)).sum(axis=1)
    error = (labels.ravel() - expit(logit))[:, np.newaxis] / labels.size
    slope = error * (expit(with_label) - expit(without))
    return [rows.T @ slope, slope.sum(axis=0), (error * expit(with_label)).sum(axis=0), error.sum(axis=0)]


def contrastive_divergence(rbm: Rbm, images: Floats, random: np.random.Generator) -> list[Floats]:
    """⟨v h⟩ and ⟨h⟩ in the images, less the same in their reconstructions, whose incomplete rims keep the data."""
    hidden = rbm.hidden(images)
    sample = (random.random(hidden.shape, np.float32) < hidden).astype(np.float32)
    complete = np.s_[:, WIDTH - 1 : 1 - WIDTH, WIDTH - 1 : 1 - WIDTH]
    reconstructed = images.copy()
    reconstructed[complete] = rbm.visible(sample)[complete]
    again = rbm.hidden(reconstructed)
    data, model = (
        np.tensordot(_windows(v), h, ((0, 1, 2), (0, 1, 2))) for v, h in ((images, hidden), (reconstructed, again))
    )
    return [(data - model) / hidden[..., 0].size, (hidden - again).mean(axis=(0, 1, 2))]


def _windows(images: Floats) -> Floats:
    windows = sliding_window_view(images, (WIDTH, WIDTH), axis=(1, 2))
    return windows.reshape(*windows.shape[:3], -1)
