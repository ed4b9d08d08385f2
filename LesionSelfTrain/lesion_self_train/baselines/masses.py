"""The review's methods for breast masses: Otsu's method proposes candidates, and a classifier chooses among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.samples import Samples
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..features.names import COOCCURRENCE, TEXTURE_FEATURES
from ..image.scales import resized
from ..progress import Progress
from .candidates import SHAPE_FEATURES, candidates, described
from .classifier_learner import ClassifierLearner
from .classifiers.classifier import Classifier, Scaling
from .classifiers.forest import random_forest
from .classifiers.perceptron import network_classifier
from .classifiers.selection import by_correlation, by_tree
from .learner import Crops, SeededCrop

_VOXELS = 20_000
_NEAR_BEST = 0.9  # of the best candidate's Dice: above this a candidate is the mass


@dataclass(frozen=True)
class CandidateLearner(ClassifierLearner):
    texture: Sequence[str]
    selection: Callable[[Samples], Scaling]
    classifier: Callable[[Samples, Scaling], Classifier]

    def columns(self, channels: int) -> int:
        return channels * len(self.texture) + SHAPE_FEATURES

    def train(self, labelled: Crops, unlabelled: Crops, progress: Progress) -> Classifier:
        samples = Samples.joined(map(self._labelled_candidates, labelled))
        if len(set(samples.labels)) < 2:
            raise InputError("No threshold finds the lesions in the first channel; put the one that shows them first.")
        progress(0.5, "Training")
        return self.classifier(samples, self.selection(samples))

    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        """Of candidates that overlap, the likeliest stays."""
        small = coarse_crop(crop, _VOXELS)
        progress(0, "Describing candidates")
        probability = np.zeros(small.grid.shape, np.float32)
        if masks := candidates(small):
            scores = classifier(described(small, masks, self.texture)).clip(1e-6)
            if crop.settings.scope == "marked":  # the roi says that there is exactly one mass
                scores = np.where(np.arange(len(masks)) == scores.argmax(), 1, scores / 2)
            for index in np.argsort(-scores, kind="stable"):
                if not probability[masks[index]].any():
                    probability[masks[index]] = scores[index]
        return Estimate(resized(probability, crop.grid.shape))

    def _labelled_candidates(self, seeded: SeededCrop) -> Samples:
        crop = coarse_crop(seeded.crop, _VOXELS)
        truth, masks = resized(seeded.seeds.lesion, crop.grid.shape), candidates(crop)
        dice = np.array([2 * truth[mask].sum() / (truth.sum() + mask.sum()) for mask in masks])
        rows = described(crop, masks, self.texture).reshape(-1, self.columns(len(crop.channels)))
        return Samples(rows, (dice > _NEAR_BEST * dice.max(initial=0)).astype(int))


forest: ClassifierLearner = CandidateLearner(COOCCURRENCE, by_correlation, random_forest)
network: ClassifierLearner = CandidateLearner(TEXTURE_FEATURES, by_tree, network_classifier)
