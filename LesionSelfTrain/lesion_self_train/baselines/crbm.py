"""The review's convolutional restricted Boltzmann machine: learnt filters, whose responses feed a classifier."""

from dataclasses import dataclass

import numpy as np

from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.samples import Samples, drawn
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..image.scales import blurred, resized
from ..image.volume import Floats
from ..progress import Progress, part_of
from ..rounds import Round
from .classifiers.classifier import Classifier, Scaling
from .classifiers.perceptron import network_classifier
from .classifiers.rbm import FILTERS, WIDTH, Rbm, train_rbm
from .classifiers.stored import classifier_from, parameters_of
from .learner import Crops, Learner, Predictor
from .options import TrainingOptions
from .parameters import Parameters, checked_group, grouped

_VOXELS_2D, _VOXELS_3D = 4_000, 30_000
_STEPS = 300
_BATCH = 8
_TILE = 16  # labels across; a tile's image is wider by the filters' reach
_POOLING = 2.5  # the sigma, in voxels, of the average that gives each voxel its neighbours' responses
_ROWS = 6000


@dataclass(frozen=True, eq=False)
class _RbmPredictor:
    rbm: Rbm
    classifier: Classifier
    rounds: tuple[Round, ...] = ()

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        small = _coarse(crop)
        progress(0, "Classifying")
        probability = self.classifier(_rows(self.rbm, _slices(small)))
        return Estimate(resized(probability.reshape(small.grid.shape), crop.grid.shape))

    def parameters(self) -> Parameters:
        return {**grouped("rbm", vars(self.rbm)), **parameters_of(self.classifier)}


class _RbmLearner:
    def fit(self, labelled: Crops, unlabelled: Crops, options: TrainingOptions, progress: Progress) -> Predictor:
        images, truths = [], []
        for seeded in labelled:
            small = _coarse(seeded.crop)
            images.append(_slices(small))
            truths.append(resized(seeded.seeds.lesion, small.grid.shape))
        random = np.random.default_rng(0)

        def batch() -> tuple[Floats, Floats]:
            cases = random.integers(len(images), size=_BATCH)
            tiles, labels = zip(*(_tile(images[case], truths[case], random) for case in cases), strict=True)
            return np.array(tiles), np.array(labels)

        rbm = train_rbm(batch, images[0].shape[-1], options.steps or _STEPS, part_of(progress, 0, 0.7))
        parts = []
        for image, truth in zip(images, truths, strict=True):
            progress(0.7, "Training the classifier")
            lesion, most = truth >= truth.max() / 2, _ROWS // len(images) + 1
            voxels = np.union1d(drawn(lesion, most // 8 + 1), drawn(np.ones_like(lesion), most))
            parts.append(Samples(_rows(rbm, image)[voxels], lesion.ravel()[voxels].astype(int)))
        samples = Samples.joined(parts)
        return _RbmPredictor(rbm, network_classifier(samples, Scaling.of(samples.rows)))

    def restored(self, parameters: Parameters, channels: int) -> Predictor:
        shapes = {"filters": (channels * WIDTH**2, FILTERS), "bias": (FILTERS,)}
        return _RbmPredictor(Rbm(**checked_group(parameters, "rbm", shapes)), classifier_from(parameters, 2 * FILTERS))


def _coarse(crop: Crop) -> Crop:
    return coarse_crop(crop, _VOXELS_2D if crop.grid.shape[0] == 1 else _VOXELS_3D)


def _slices(crop: Crop) -> Floats:
    """Indexed (slice, row, column, channel), with about unit variance, and padded so that a filter fits everywhere."""
    padded = np.pad(crop.channels, [(0, 0), (0, 0), *[(WIDTH // 2,) * 2] * 2], "edge")
    return np.asarray(np.moveaxis(4 * (padded.clip(-0.5, 1.5) - 0.5), 0, -1), np.float32)


def _tile(image: Floats, truth: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Half of the tiles are centred on the lesion. One that overhangs the slice repeats its edge."""
    voxel = random.choice(np.flatnonzero(truth)) if random.random() < 0.5 else random.integers(truth.size)
    plane, *centre = np.unravel_index(voxel, truth.shape)

    def cut(values: Floats, width: int) -> Floats:
        rows, columns = (at + np.arange(width) - _TILE // 2 for at in centre)
        return np.asarray(values.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip"))

    return cut(image[plane], _TILE + WIDTH - 1), cut(truth[plane], _TILE)


def _rows(rbm: Rbm, slices: Floats) -> Floats:
    """Each voxel's hidden units, and their averages around it."""
    maps = np.moveaxis(rbm.hidden(slices), -1, 0)
    return np.asarray(np.concatenate([maps, blurred(maps, _POOLING)]).reshape(2 * FILTERS, -1).T)


learner: Learner = _RbmLearner()
