"""The convolutional restricted Boltzmann machine follows its formulas."""

import numpy as np
import pytest
from scipy.signal import convolve2d, correlate2d
from scipy.special import expit, log_expit

from lesion_self_train.baselines.classifiers import rbm as machine
from lesion_self_train.baselines.classifiers.rbm import WIDTH, Rbm, discriminative_gradients, train_rbm
from lesion_self_train.progress import silent


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_hidden_units_correlate_and_visible_ones_convolve(random):
    kernel, image = random.normal(0, 0.1, (WIDTH, WIDTH)), random.normal(size=(12, 15))
    rbm = Rbm(kernel.reshape(-1, 1), np.array([0.3]))
    hidden = rbm.hidden(image[None, ..., None])
    assert hidden.squeeze() == pytest.approx(expit(correlate2d(image, kernel, "valid") + 0.3))
    assert rbm.visible(hidden).squeeze() == pytest.approx(convolve2d(hidden.squeeze(), kernel), abs=1e-5)


def test_the_discriminative_gradient_is_that_of_the_log_likelihood(random):
    images, labels = random.normal(size=(2, 9, 9, 1)), random.integers(2, size=(2, 3, 3))
    parameters = [random.normal(0, 0.3, shape) for shape in ((WIDTH**2, 2), 2, 2, 1)]

    def likelihood(filters, bias, weights, offset):
        hidden = Rbm(filters, bias).hidden(images)
        logit = offset + np.log(1 - hidden + hidden * np.exp(weights)).sum(axis=-1)
        return log_expit(logit * (2 * labels - 1)).mean()

    gradients = discriminative_gradients(Rbm(*parameters[:2]), *parameters[2:], images, labels)
    for array, gradient in zip(parameters, gradients, strict=True):
        before = likelihood(*parameters)
        array.flat[0] += 1e-6
        assert (likelihood(*parameters) - before) / 1e-6 == pytest.approx(gradient.flat[0], rel=1e-3)


def test_the_generative_term_teaches_it_to_reconstruct_its_images(random, monkeypatch):
    def batch():
        stripes = np.sin(np.arange(22) + random.uniform(0, 7, (4, 1, 1)), dtype=np.float32)
        return np.broadcast_to(stripes[..., None], (4, 22, 22, 1)), np.full((4, 16, 16), 0.5, np.float32)

    def error():
        rbm, (images, _) = train_rbm(batch, 1, 100, silent), batch()
        return np.square(rbm.visible(rbm.hidden(images)) - images)[:, 6:-6, 6:-6].mean()

    trained = error()
    monkeypatch.setattr(machine, "_GENERATIVE", 0)
    assert trained < 0.75 * error()
