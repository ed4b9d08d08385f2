"""The U-Net on PyTorch: its weights, its loss and one step of its training."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from ..unet import Backend, UNet, Weights
from .muon import Muon

type Batch = dict[str, Tensor]
type Predict = Callable[[Tensor], Tensor]

_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.05
_WARM_UP = 100  # steps


def _convolve(values: Tensor, kernel: Tensor) -> Tensor:
    dimensions = values.ndim - 2
    kernel = kernel.reshape(*[3] * dimensions, values.shape[-1], -1).movedim((-1, -2), (0, 1))
    convolution = functional.conv2d if dimensions == 2 else functional.conv3d
    return convolution(values.movedim(-1, 1), kernel, padding=1).movedim(1, -1)


TORCH = Backend(torch, _convolve)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def random_weights(unet: UNet) -> Weights:
    """Each layer keeps its input's variance, and each residual block starts near the identity."""
    weights = {}
    for name, (inputs, outputs) in unet.layers():
        gain = 0.2 if name.endswith("projection") or name.startswith(("up", "output")) else 1
        weights[name] = torch.randn(inputs, outputs) * gain / inputs**0.5
        weights[f"{name}.bias"] = torch.zeros(outputs)
    weights["output.bias"] -= 2  # most voxels are background
    return weights


def segmentation_loss(logit: Tensor, truth: Tensor) -> Tensor:
    """1 - soft Dice, plus a cross-entropy that counts for more where the lesion is small."""
    logit, truth = logit.flatten(1), truth.flatten(1)
    probability = logit.sigmoid()
    dice = (2 * (probability * truth).sum(1) + 1) / ((probability + truth).sum(1) + 1)
    entropy = functional.binary_cross_entropy_with_logits(logit, truth, reduction="none").mean(1)
    return (1 - dice + 0.5 * entropy / (truth.mean(1) + 0.04)).mean()


class Trainer:
    """With `muon`, Muon moves the hidden matrices, which pays when starting from scratch; AdamW moves the rest."""

    def __init__(
        self,
        unet: UNet,
        weights: Weights,
        device: torch.device,
        learning_rate: float = _LEARNING_RATE,
        warm_up: float = _WARM_UP,
        muon: bool = True,
    ) -> None:
        self.unet, self.device = unet, device
        self._learning_rate, self._warm_up = learning_rate, warm_up
        self.weights = {
            name: torch.as_tensor(array).detach().to(device).clone().requires_grad_() for name, array in weights.items()
        }
        is_hidden = {name: muon and array.ndim == 2 and min(array.shape) >= 16 for name, array in self.weights.items()}
        hidden, others = (
            [array for name, array in self.weights.items() if is_hidden[name] == wanted] for wanted in (True, False)
        )
        self.optimisers = [torch.optim.AdamW(others, weight_decay=0, fused=True)]
        if muon:
            self.optimisers.append(Muon(hidden, _WEIGHT_DECAY))

    def predict(self, inputs: Tensor) -> Tensor:
        kind = torch.bfloat16 if self.device.type == "cuda" else torch.float32
        weights = {name: array.to(kind) for name, array in self.weights.items()}
        logit: Tensor = self.unet(weights, inputs.to(kind), TORCH)
        return logit.float()

    def step(self, loss: Tensor, step: int, done: float) -> None:
        """`done` is the share of the training that has passed; the learning rate rises, then falls to 0."""
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self._learning_rate * min((step + 1) / self._warm_up, 1, 1.3 * (1 - done))
            optimiser.step()
            optimiser.zero_grad()

    def numpy_weights(self) -> Weights:
        return {name: array.detach().cpu().numpy() for name, array in self.weights.items()}
