"""What the review's networks share: a stock U-Net, given further input channels and trained on the user's cases."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from ..errors import InputError
from ..image.volume import Floats
from ..network.unet import UNet, Weights
from .parameters import Parameters, checked_group

MOST_TRAINING_BYTES = 2**32
_MOST_LEVELS = {2: 4, 3: 3}  # by dimensions; each halves a patch
_MOST_WIDTH, _MOST_DEPTH = 256, 4


def with_more_inputs(unet: UNet, more: int) -> UNet:
    return replace(unet, inputs=unet.inputs + more)


def padded_weights(weights: Weights, unet: UNet) -> Weights:
    """For an architecture with more inputs. Theirs are zero, so the network starts with the answers that it had."""
    padded, cell = dict(weights), 2**unet.dimensions
    for name, groups in (("skip", 1), ("down0", cell)):
        rows = weights[name].reshape(groups, -1, weights[name].shape[1])
        padded[name] = np.pad(rows, [(0, 0), (0, unet.inputs - rows.shape[1]), (0, 0)]).reshape(-1, rows.shape[2])
    return padded


def _architecture(weights: Weights, dimensions: int, inputs: int) -> UNet:
    """The U-Net that these weights belong to, so that a model outlives a change of the stock networks."""
    widths = tuple(weights[f"down{level}.bias"].size for level in range(_count(weights, "down{}")))
    blocks = [_count(weights, f"block{level}.{{}}.convolution") for level in range(len(widths))]
    depths = tuple(number - (level < len(widths) - 1) for level, number in enumerate(blocks))
    return UNet(dimensions, inputs, widths, depths)


def _count(weights: Weights, pattern: str) -> int:
    return next(number for number in count() if pattern.format(number) not in weights)


def restored_network(parameters: Parameters, group: str, like: UNet) -> tuple[UNet, Weights]:
    """A network with the dimensions and inputs of `like`. The limits bound the time and memory that it takes."""
    weights = {name.removeprefix(f"{group}."): array for name, array in parameters.items()}
    unet = _architecture(weights, like.dimensions, like.inputs)
    if not 1 <= len(unet.widths) <= _MOST_LEVELS[unet.dimensions] or min(unet.depths) < 0:
        raise ValueError(f"a {unet.dimensions}D network has 1 to {_MOST_LEVELS[unet.dimensions]} whole levels")
    if max(unet.widths) > _MOST_WIDTH or max(unet.depths) > _MOST_DEPTH:
        raise ValueError(f"a level has at most {_MOST_WIDTH} channels and {_MOST_DEPTH} blocks")
    shapes = {**dict(unet.layers()), **{f"{name}.bias": shape[1:] for name, shape in unet.layers()}}
    return unet, checked_group(parameters, group, shapes)


def standardised(channels: Floats) -> Floats:
    """Each channel of (channel, slice, row, column) with mean 0 and standard deviation ½, as the stock inputs have."""
    centred = channels - channels.mean(axis=(1, 2, 3), keepdims=True)
    return np.asarray((centred / (2 * centred.std(axis=(1, 2, 3), keepdims=True) + 1e-5)).clip(-4, 4))


def held_in_memory[Item](items: Iterable[tuple[Item, int]]) -> list[Item]:
    """Training draws on every case at every step. Each item comes with its size in bytes."""
    held, total = [], 0
    for item, size in items:
        held.append(item)
        if (total := total + size) > MOST_TRAINING_BYTES:
            raise InputError(
                f"The cases pass the {MOST_TRAINING_BYTES >> 30} GiB that training may hold; use fewer of them."
            )
    return held
