"""The review's multi-view network for lung nodules: a 2D network labels three views, and their answers are fused.

The fusion is a logistic regression on the views' logits: p = sigmoid(Σᵥ wᵥ logitᵥ + b).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ..crop.crop import Crop
from ..crop.samples import Samples
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..image.scales import resized
from ..image.volume import Floats
from ..network.unet import UNet, Weights
from ..progress import Progress, part_of, silent
from ..rounds import Round
from .classifiers.bayes import Discriminant
from .learner import Crops, Learner, Predictor
from .lesion_patches import TrainingLesion, check_dimensions, is_2d, training_lesions
from .options import TrainingOptions
from .parameters import Parameters, checked_group, grouped
from .views import view_count, view_inputs, view_network, views_shape
from .weights import restored_network

_FUSED_LESIONS = 24
_FUSED_VOXELS = 4000  # of each
_MOST_LOGIT = 8


@dataclass(frozen=True, eq=False)
class _MultiViewPredictor:
    unet: UNet
    weights: Weights
    fusion: Discriminant
    rounds: tuple[Round, ...] = ()

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        dimensions = 2 if len(self.fusion.weights) == 1 else 3
        check_dimensions(crop, dimensions)
        shape = views_shape(dimensions)
        voxel = np.divide(shape, crop.grid.shape, dtype=np.float32)
        logits = _view_logits(self.unet, self.weights, resized(crop.channels, shape), voxel, progress)
        return Estimate(expit(resized(logits @ self.fusion.weights + self.fusion.bias, crop.grid.shape)))

    def parameters(self) -> Parameters:
        return grouped("view", self.weights) | grouped("fusion", vars(self.fusion))


class _MultiViewLearner:
    def fit(self, labelled: Crops, unlabelled: Crops, options: TrainingOptions, progress: Progress) -> Predictor:
        from .training.multi_view import train_views

        lesions = training_lesions(labelled)
        unet = view_network(len(lesions[0].crop.channels))
        weights = train_views(unet, lesions, options, part_of(progress, 0, 0.9))
        return _MultiViewPredictor(unet, weights, _fusion(unet, weights, lesions, part_of(progress, 0.9, 1)))

    def restored(self, parameters: Parameters, channels: int) -> Predictor:
        views = view_count(2 if parameters["fusion.weights"].size == 1 else 3)
        fusion = Discriminant(**checked_group(parameters, "fusion", {"weights": (views,), "bias": ()}))
        return _MultiViewPredictor(*restored_network(parameters, "view", view_network(channels)), fusion)


def _view_logits(unet: UNet, weights: Weights, channels: Floats, voxel: Floats, progress: Progress) -> Floats:
    """Indexed (slice, row, column, view)."""
    logits = []
    views = view_count(2 if channels.shape[1] == 1 else 3)
    for axis in range(views):
        progress(axis / views, "Classifying")
        inputs = view_inputs(channels, voxel, axis, np.arange(channels.shape[axis + 1]))
        logits.append(np.moveaxis(unet(weights, inputs), 0, axis))
    return np.asarray(np.stack(logits, -1).clip(-_MOST_LOGIT, _MOST_LOGIT))


def _fusion(unet: UNet, weights: Weights, lesions: list[TrainingLesion], progress: Progress) -> Discriminant:
    random, parts = np.random.default_rng(0), []
    chosen = random.permutation(len(lesions))[:_FUSED_LESIONS]
    for done, number in enumerate(chosen):
        progress(done / len(chosen), "Fusing the views")
        channels, truth, voxel = lesions[number].drawn(views_shape(2 if is_2d(lesions[0].crop) else 3), random)
        rows = _view_logits(unet, weights, channels, voxel, silent).reshape(truth.size, -1)
        voxels = random.choice(truth.size, _FUSED_VOXELS, replace=False)
        parts.append(Samples(rows[voxels], truth.flat[voxels] > 0.5))
    samples = Samples.joined(parts)
    if len(set(samples.labels)) < 2:  # the lesions fill their images
        views = samples.rows.shape[1]
        return Discriminant(np.full(views, 1 / views, np.float32), np.zeros((), np.float32))
    return Discriminant.of(LogisticRegression().fit(samples.rows, samples.labels))


learner: Learner = _MultiViewLearner()
