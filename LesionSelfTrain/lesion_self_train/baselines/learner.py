"""What a method offers if it can learn on some patients and label others."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..progress import Progress
from .classifiers.classifier import Classifier


@dataclass(frozen=True, eq=False)
class SeededCrop:
    """One patient's crop. For a method that needs labelled cases, the seeds are the whole truth."""

    crop: Crop
    seeds: Seeds


class Learner(Protocol):
    def columns(self, channels: int) -> int:
        """The length of the rows that its classifier takes."""

    def fit(self, labelled: Iterable[SeededCrop], unlabelled: Iterable[SeededCrop], progress: Progress) -> Classifier:
        """Passes over the examples once, and keeps none of them."""

    def apply(self, classifier: Classifier, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        """Label a crop that may have no seeds."""
