"""The U-Net gives the same answer on NumPy and on PyTorch, and its training is seeded and can be resumed."""

import numpy as np
import pytest
from scipy import ndimage as ndi
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from lesion_self_train.logistic import logistic_weights
from lesion_self_train.network import stock
from lesion_self_train.network.inputs import Patch, network_inputs
from lesion_self_train.network.unet import NUMPY

STOCK = [stock.LESION_2D, stock.LESION_3D, stock.ALL_LESIONS]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("shape", [(5, 7), (4, 5, 6)])
def test_the_convolution_is_a_zero_padded_correlation(shape):
    random = np.random.default_rng(0)
    values, kernel = random.random((2, *shape, 3), np.float32), random.random((*[3] * len(shape), 3, 1), np.float32)
    expected = [ndi.correlate(each, kernel[..., 0], mode="constant")[..., 1] for each in values]
    np.testing.assert_allclose(NUMPY.convolve(values, kernel.reshape(-1, 1))[..., 0], expected, rtol=1e-5)


def test_the_weights_fit_their_architectures_and_eight_megabytes():
    for network in STOCK:
        matrices = {name: array.shape for name, array in network.weights.items() if array.ndim == 2}
        assert matrices == dict(network.unet.layers())
    assert sum(path.stat().st_size for path in stock.WEIGHTS_FOLDER.iterdir()) < 8e6


@pytest.mark.parametrize("network", STOCK, ids=lambda network: network.name)
def test_numpy_gives_what_pytorch_gives(torch, network):
    from lesion_self_train.network.training.trainer import TORCH

    unet = network.unet
    inputs = np.random.default_rng(0).random((2, *[2 * unet.stride] * unet.dimensions, unet.inputs), np.float32)
    weights = {name: torch.tensor(array) for name, array in network.weights.items()}
    expected = unet(weights, torch.tensor(inputs), TORCH).numpy()
    assert expected.std() > 0.1
    np.testing.assert_allclose(unet(network.weights, inputs), expected, atol=1e-3 * np.abs(expected).max())


def test_the_inputs_are_the_same_in_training_and_in_use(torch):
    random = np.random.default_rng(0)
    arrays = [*random.random((6, 2, 8, 8, 8), np.float32), random.random((2, 3), np.float32)]
    in_training = network_inputs(Patch(*map(torch.tensor, arrays)), torch).numpy()
    np.testing.assert_allclose(network_inputs(Patch(*arrays), np), in_training, atol=1e-4)


def test_the_logistic_regression_minimises_its_loss():
    random = np.random.default_rng(0)
    terms = random.standard_normal((3, 400))
    lesion = random.random(400) < expit(terms[0] - terms[1] - 1)

    def loss(weights):
        logit = weights @ terms
        return (0.05 * weights @ weights - log_expit(logit[lesion]).mean() - log_expit(-logit[~lesion]).mean()) / 2

    weights = logistic_weights(terms, lesion[None], ~lesion[None], 0.05, np)
    np.testing.assert_allclose(weights[0], minimize(loss, np.zeros(3)).x, atol=1e-3)


@pytest.mark.parametrize("shape", [(32, 32), (16, 16, 16)])
def test_simulated_users_paint_on_the_right_side_of_the_edge(torch, shape):
    from lesion_self_train.network.training import one_lesion

    torch.manual_seed(0)
    batch = one_lesion.examples(40, shape, torch.device("cpu"))
    assert all(values.float().isfinite().all() for values in batch.values())
    assert batch["truth"][batch["lesion"]].mean() > 0.75
    assert batch["truth"][batch["background"]].mean() < 0.15
    assert batch["truth"][batch["roi"] < 0].mean() < 0.02


@pytest.mark.parametrize("name", ["lesion-2d", "all-lesions"])
def test_a_resumed_training_ends_where_an_unbroken_one_does(torch, tmp_path, monkeypatch, name):
    from lesion_self_train.network.training import __main__ as command
    from lesion_self_train.network.unet import UNet

    network, task = command.TASKS[name]
    monkeypatch.setitem(command.TASKS, name, (stock.Stock(name, UNet(2, network.unet.inputs, (16,), (1,)), 32), task))
    monkeypatch.setattr(command, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(torch, "set_flush_denormal", bool)  # it would hold for every later test

    def trained(folder):
        command.main([name, str(tmp_path / folder), "--steps", "30", "--batch", "2", "--reuse", "1"])
        return stock.read_weights(tmp_path / folder / f"{name}.npz")

    def interrupt(path, weights):
        if (tmp_path / "resumed" / f"{name}.checkpoint").exists():
            raise KeyboardInterrupt
        stock.write_weights(path, weights)

    with monkeypatch.context() as patch:
        patch.setattr(command, "write_weights", interrupt)
        with pytest.raises(KeyboardInterrupt):
            trained("resumed")
    unbroken, resumed = trained("unbroken"), trained("resumed")
    assert unbroken["output.bias"] != 0
    np.testing.assert_equal(resumed, unbroken)
