"""Train the location-sensitive network on tiles of slices."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ...image.volume import Floats, Indices, Mask
from ...network.stock import ALL_LESIONS
from ...network.training.trainer import Predict
from ...network.unet import UNet, Weights
from ...progress import Progress
from ..located_brain import LocatedBrain
from ..options import TrainingOptions
from .loop import Criterion, on_device, trained_weights

_STEPS = 500
_BATCH = 12
_TILE = 48
_ON_LESION = 0.4  # of the tiles
_GAIN = 0.25  # the spread of the logarithm of a lesion's contrast


def train_location(
    unet: UNet,
    cases: Sequence[tuple[LocatedBrain, Mask]],
    options: TrainingOptions,
    progress: Progress,
    threads: int,
) -> Weights:
    indexed = [(brain, truth, np.flatnonzero(truth)) for brain, truth in cases]

    def batch_loss(predict: Predict, criterion: Criterion, random: np.random.Generator) -> Tensor:
        chosen = random.integers(len(cases), size=_BATCH)
        tiles = [_tile(indexed[number], random) for number in chosen]
        inputs, truth = (on_device(np.array(part)) for part in zip(*tiles, strict=True))
        # Tiles are scored in fours, since most hold no lesion.
        return criterion(predict(inputs).reshape(_BATCH // 4, -1), truth.reshape(_BATCH // 4, -1))

    return trained_weights(unet, ALL_LESIONS, batch_loss, _STEPS, options, progress, threads)


def _tile(case: tuple[LocatedBrain, Mask, Indices], random: np.random.Generator) -> tuple[Floats, Floats]:
    brain, truth, lesion_voxels = case
    on_lesion = len(lesion_voxels) and random.random() < _ON_LESION
    index, *point = np.unravel_index(random.choice(lesion_voxels if on_lesion else truth.size), truth.shape)
    starts = (point - random.integers(_TILE, size=2)).clip(0, np.maximum(0, np.array(truth.shape[1:]) - _TILE))
    rows, columns = (slice(at, min(at + _TILE, size)) for at, size in zip(starts, truth.shape[1:], strict=True))
    tile = np.dstack([brain.inputs(int(index), rows, columns, random.lognormal(0, _GAIN)), truth[index, rows, columns]])
    tile = np.pad(tile, [*((0, _TILE - size) for size in tile.shape[:2]), (0, 0)], "edge")
    tile = np.flip(tile, tuple(axis for axis in (0, 1) if random.random() < 0.5))
    return tile[..., :-1], tile[..., -1]
