"""Train the default method's network on real lesions, with the simulated prompts that the stock one learnt from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ...cache import Cache
from ...crop.crop import Crop
from ...crop.seeds import Seeds
from ...image.grid import Grid
from ...image.volume import Floats, Mask
from ...impst.opinion import patch_of, patch_shape
from ...network.inputs import Patch, network_inputs
from ...network.stock import Stock
from ...network.training import one_lesion
from ...network.training.prompts import strokes
from ...network.training.trainer import Batch, Predict
from ...network.unet import UNet, Weights
from ...progress import Progress
from ..lesion_patches import TrainingLesion
from ..options import TrainingOptions
from ..weights import padded_weights, standardised
from .loop import Criterion, on_device, trained_weights

_STEPS_FOR_EACH, _STEPS = 25, (100, 600)  # for each lesion, within these limits
_STOCK_LESIONS = 4  # the stock weights count as much as this many
_BATCH = 4
_ROI_ALONE, _ROI, _CLICK = 0.5, 0.3, 0.5  # shares: of the batches, then of the crops in the other batches
_SECOND_LOOK = 0.3  # of the steps also train the look that follows self-training or a correction, at twice the cost


def train_unet(
    unet: UNet, stock: Stock, lesions: Sequence[TrainingLesion], options: TrainingOptions, progress: Progress
) -> Weights:
    """A few lesions are soon learnt by heart, so the result is a mean of the trained weights and the stock ones.

    Wortsman et al., CVPR 2022.
    """

    def batch_loss(predict: Predict, criterion: Criterion, random: np.random.Generator) -> Tensor:
        batch = _batch([lesions[number] for number in random.integers(len(lesions), size=_BATCH)], random)

        def with_channels(inputs: Tensor) -> Tensor:
            return predict(torch.cat([inputs, batch["channels"]], -1))

        if random.random() < _SECOND_LOOK:
            return one_lesion.loss(with_channels, batch, criterion) / 2
        nothing, lesion, background = torch.zeros_like(batch["truth"]), batch["lesion"], batch["background"]
        patch = Patch(batch["grey"], lesion.float(), background.float(), batch["roi"], nothing, nothing, batch["voxel"])
        return criterion(with_channels(network_inputs(patch, torch)), batch["truth"])

    steps = int(np.clip(_STEPS_FOR_EACH * len(lesions), *_STEPS))
    trained = trained_weights(unet, stock, batch_loss, steps, options, progress, lesions[0].crop.settings.threads)
    if options.from_scratch:
        return trained
    start, share = padded_weights(stock.weights, unet), len(lesions) / (len(lesions) + _STOCK_LESIONS)
    return {name: start[name] + share * (trained[name] - start[name]) for name in trained}


def _batch(lesions: Sequence[TrainingLesion], random: np.random.Generator) -> Batch:
    """As `one_lesion.examples` gives it, and with `channels`."""
    shape = patch_shape(lesions[0].crop)
    space = shape[1:] if shape[0] == 1 else shape
    channels, truths, voxels = zip(*(lesion.drawn(shape, random) for lesion in lesions), strict=True)
    seeded = random.random() > _ROI_ALONE  # for a whole batch, since drawing strokes is a good part of a step
    greys = [
        _grey(lesions[0].crop, values, (truth > 0.5) & seeded) for values, truth in zip(channels, truths, strict=True)
    ]
    grey, truth = (on_device(np.reshape(arrays, (-1, *space))) for arrays in (greys, truths))
    inputs = on_device(np.reshape([standardised(each) for each in channels], (len(lesions), -1, *space)))
    voxel = on_device(np.array(voxels)[:, -len(space) :])
    has_roi, click = (
        torch.rand_like(voxel[:, 0]).reshape(-1, *[1] * len(space)) < share for share in (_ROI if seeded else 1, _CLICK)
    )
    nothing = torch.zeros_like(truth, dtype=torch.bool)
    lesion, background = strokes(truth > 0.5, voxel, click) if seeded else (nothing, nothing)
    return {
        "grey": grey,
        "channels": inputs.movedim(1, -1),
        "other": inputs[:, -1] * (inputs.shape[1] > 1),
        "truth": truth,
        "lesion": lesion,
        "background": background,
        "roi": has_roi * torch.ones_like(truth),
        "voxel": voxel,
    }


def _grey(like: Crop, channels: Floats, lesion: Mask) -> Floats:
    """The mix of the channels that the default method would show the network."""
    nothing = np.zeros_like(lesion)
    crop = replace(like, grid=Grid(lesion.shape, np.eye(4)), channels=channels, inside=~nothing, cache=Cache())
    grey: Floats = patch_of(crop, Seeds(lesion, nothing, nothing)).grey
    return grey
