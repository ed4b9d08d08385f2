"""What a method offers if it can learn on some patients and label others."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..progress import Progress
from ..rounds import Round
from .options import TrainingOptions
from .parameters import Parameters


@dataclass(frozen=True, eq=False)
class SeededCrop:
    """One case's crop. For a method that needs labelled cases, the seeds are the whole truth."""

    crop: Crop
    seeds: Seeds


type Crops = Iterable[SeededCrop]


def check_channels(crop: Crop, channels: int) -> None:
    if len(crop.channels) != channels:
        raise InputError(
            f"The model was trained on {channels} channel(s) and got {len(crop.channels)}; "
            "give it the same ones in the same order."
        )


class Predictor(Protocol):
    """A trained method."""

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The self-training that made it, if any."""

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        """Label a crop that may have no seeds."""

    def parameters(self) -> Parameters:
        """All that a model file needs to keep."""


class Learner(Protocol):
    def fit(self, labelled: Crops, unlabelled: Crops, options: TrainingOptions, progress: Progress) -> Predictor:
        """Passes over the crops once, and keeps at most a small copy of each."""

    def restored(self, parameters: Parameters, channels: int) -> Predictor:
        """Raises KeyError or ValueError for parameters that do not fit the method."""
