"""A trained method as an `Estimator`, which refuses images that are unlike those it was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..baselines.learner import Predictor, check_channels
from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..impst.opinion import Network
from ..progress import Progress
from ..settings import PREPARATION
from .settings import merged


@dataclass(frozen=True, eq=False)
class ModelEstimator:
    predictor: Predictor
    channels: int
    feature_settings: Mapping[str, Any]

    @property
    def network(self) -> Network | None:
        """The one that takes the stock network's place, if any. It also chooses the crop within a roi."""
        return getattr(self.predictor, "network", None)

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        check_channels(crop, self.channels)
        settings = merged(crop.settings, self.feature_settings)
        for name in PREPARATION:  # these have shaped the crop already
            if getattr(crop.settings, name) != self.feature_settings[name]:
                raise InputError(
                    f"The model was trained with {name} set to {self.feature_settings[name]}; set it so here too."
                )
        return self.predictor(replace(crop, settings=settings), seeds, progress)
