"""The loop that trains each of the networks, and its losses."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from ...network.stock import Stock
from ...network.training.trainer import Predict, Trainer, best_device, random_weights, segmentation_loss
from ...network.unet import UNet, Weights
from ...progress import Progress
from ...threads import thread_count
from ..options import TrainingOptions
from ..weights import padded_weights

type Criterion = Callable[[Tensor, Tensor], Tensor]
type BatchLoss = Callable[[Predict, Criterion, np.random.Generator], Tensor]
"""Draws a batch, and gives the network's loss on it."""

_FINE_TUNING_RATE, _SCRATCH_RATE = 5e-4, 2e-3
_SCRATCH_STEPS = 8  # times as many as from the stock weights
_WARM_UP = 0.1  # of the steps


def jaccard_loss(logit: Tensor, truth: Tensor) -> Tensor:
    """1 - Σpt / (Σp² + Σt² - Σpt) (Yuan, Chao and Lo, IEEE Trans. Med. Imaging 36, 2017), each part plus 1."""
    probability, truth = logit.flatten(1).sigmoid(), truth.flatten(1)
    both = (probability * truth).sum(1)
    return (1 - (both + 1) / ((probability**2 + truth**2).sum(1) - both + 1)).mean()


def on_device(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32, device=best_device())


def trained_weights(
    unet: UNet,
    stock: Stock,
    batch_loss: BatchLoss,
    usual_steps: int,
    options: TrainingOptions,
    progress: Progress,
    threads: int,
) -> Weights:
    """`unet` is the stock architecture with more inputs. On a CPU, the same cases and threads give the same weights."""
    criterion = jaccard_loss if options.loss == "jaccard" else segmentation_loss
    steps = options.steps or usual_steps * (_SCRATCH_STEPS if options.from_scratch else 1)
    random = np.random.default_rng(0)
    with _torch_state(threads):
        start = random_weights(unet) if options.from_scratch else padded_weights(stock.weights, unet)
        rate = _SCRATCH_RATE if options.from_scratch else _FINE_TUNING_RATE
        trainer = Trainer(unet, start, best_device(), learning_rate=rate, warm_up=_WARM_UP * steps, muon=False)
        for step in range(steps):
            progress(step / steps, "Training")
            trainer.step(batch_loss(trainer.predict, criterion, random), step, step / steps)
    return trainer.numpy_weights()


@contextmanager
def _torch_state(threads: int) -> Iterator[None]:
    """Seeded and on our count of threads, without changing either for the caller."""
    before = torch.get_num_threads()
    torch.set_num_threads(thread_count(threads))
    torch.set_flush_denormal(True)  # the gradients of sure voxels are tiny, and a CPU is very slow on denormal numbers
    try:
        with torch.random.fork_rng():
            torch.manual_seed(0)
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)
