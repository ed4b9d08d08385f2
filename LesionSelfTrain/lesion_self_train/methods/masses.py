"""The review's methods for breast masses: Otsu's method proposes candidates, and a classifier chooses among them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..features.candidates import SHAPE_FEATURES, candidates, described
from ..features.names import COOCCURRENCE, TEXTURE_FEATURES
from ..learn.classifier import Classifier, Scaling
from ..learn.forest import random_forest
from ..learn.network import network_classifier
from ..learn.samples import Samples
from ..prepare.coarse import coarse_region
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..prepare.scales import resized
from ..progress import Progress
from ..select.columns import by_correlation, by_tree
from .estimate import Estimate
from .learner import Example

_VOXELS = 20_000
_NEAR_BEST = 0.9  # of the best candidate's Dice: above this a candidate is the mass


@dataclass(frozen=True)
class CandidateLearner:
    texture: Sequence[str]
    selection: Callable[[Samples], Scaling]
    classifier: Callable[[Samples, Scaling], Classifier]

    def columns(self, channels: int) -> int:
        return channels * len(self.texture) + SHAPE_FEATURES

    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier:
        samples = Samples.joined(map(self._judged_candidates, labelled))
        if len(set(samples.labels)) < 2:
            raise InputError("No threshold finds the lesions in the first channel; put the one that shows them first.")
        progress(0.5, "Training")
        return self.classifier(samples, self.selection(samples))

    def apply(self, classifier: Classifier, region: Region, marks: Marks, progress: Progress) -> Estimate:
        """Of candidates that overlap, the likeliest stays."""
        small = coarse_region(region, _VOXELS)
        progress(0, "Describing candidates")
        probability = np.zeros(small.grid.shape, np.float32)
        if masks := candidates(small):
            scores = classifier(described(small, masks, self.texture)).clip(1e-6)
            if region.settings.scope == "marked":  # the user's box says that there is exactly one mass
                scores = np.where(np.arange(len(masks)) == scores.argmax(), 1, scores / 2)
            for index in np.argsort(-scores, kind="stable"):
                if not probability[masks[index]].any():
                    probability[masks[index]] = scores[index]
        return Estimate(resized(probability, region.grid.shape))

    def _judged_candidates(self, example: Example) -> Samples:
        region = coarse_region(example.region, _VOXELS)
        truth, masks = resized(example.marks.lesion, region.grid.shape), candidates(region)
        dice = np.array([2 * truth[mask].sum() / (truth.sum() + mask.sum()) for mask in masks])
        rows = described(region, masks, self.texture).reshape(-1, self.columns(len(region.channels)))
        return Samples(rows, (dice > _NEAR_BEST * dice.max(initial=0)).astype(int))


forest = CandidateLearner(COOCCURRENCE, by_correlation, random_forest)
network = CandidateLearner(TEXTURE_FEATURES, by_tree, network_classifier)
