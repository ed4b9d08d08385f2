"""Train the one 2D network that labels every view."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ...network.stock import LESION_2D
from ...network.training.trainer import Predict
from ...network.unet import UNet, Weights
from ...progress import Progress
from ..lesion_patches import TrainingLesion, is_2d
from ..options import TrainingOptions
from ..views import view_count, view_inputs, views_shape
from .loop import Criterion, on_device, trained_weights

_STEPS = 300
_BATCH = 4
_SLICES = 3  # of each view of a lesion


def train_views(unet: UNet, lesions: Sequence[TrainingLesion], options: TrainingOptions, progress: Progress) -> Weights:
    dimensions = 2 if is_2d(lesions[0].crop) else 3

    def batch_loss(predict: Predict, criterion: Criterion, random: np.random.Generator) -> Tensor:
        inputs, truths = [], []
        for number in random.integers(len(lesions), size=_BATCH):
            channels, truth, voxel = lesions[number].drawn(views_shape(dimensions), random)
            for axis in range(view_count(dimensions)):
                slices = random.permutation(truth.shape[axis])[:_SLICES]
                inputs.append(view_inputs(channels, voxel, axis, slices))
                truths.append(np.moveaxis(truth, axis, 0)[slices])
        # A lesion's slices are scored together, since many of them are empty.
        logit = predict(on_device(np.concatenate(inputs))).reshape(_BATCH, -1)
        return criterion(logit, on_device(np.concatenate(truths)).reshape(_BATCH, -1))

    return trained_weights(unet, LESION_2D, batch_loss, _STEPS, options, progress, lesions[0].crop.settings.threads)
