"""A trained model, and applying it to new patients: the paper's second stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..baselines.learner import Predictor
from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..image.inputs import Images
from ..image.volume import Image
from ..progress import Progress, silent
from ..result import Result
from ..rounds import Round
from ..segmenter import Segmenter
from ..settings import PREPARATION, Settings
from .file import read_model, write_model
from .settings import check_saves_model, merged


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` learnt."""

    method: str
    channels: int
    feature_settings: Mapping[str, Any]  # the settings that its features were computed with
    predictor: Predictor

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The self-training that made it; a file does not keep them."""
        return self.predictor.rounds

    def merged(self, settings: Settings) -> Settings:
        """The settings to apply the model with. Any but a default that contradicts the model's own is refused."""
        return merged(settings, {"method": self.method, **self.feature_settings})

    def apply(self, images: Images, roi: Image | None, progress: Progress = silent, **settings: Any) -> Result:
        """Segment the lesion in a new patient's roi.

        `images` are the same channels in the same order as in training. `settings` are fields of `Settings`, such
        as `scope`; the method and those in `feature_settings` stay the model's.
        """
        segmenter = Segmenter(images, roi, self.merged(Settings(**settings)))
        return segmenter.segment(None, progress=progress, estimator=self.estimator)

    def estimator(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        """The model as an `Estimator`, for `Segmenter.segment`."""
        if len(crop.channels) != self.channels:
            raise InputError(
                f"The model was trained on {self.channels} channel(s) and got {len(crop.channels)}; "
                "give it the same ones in the same order."
            )
        settings = merged(crop.settings, self.feature_settings)
        for name in PREPARATION:  # these have shaped the crop already
            if getattr(crop.settings, name) != self.feature_settings[name]:
                raise InputError(
                    f"The model was trained with {name} set to {self.feature_settings[name]}; set it so here too."
                )
        return self.predictor(replace(crop, settings=settings), seeds, progress)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. The file appears whole or not at all."""
        check_saves_model(self.method)
        write_model(Path(path), self.method, self.channels, self.feature_settings, self.predictor)


def load_model(path: str | PathLike[str]) -> Model:
    """Read what `Model.save` wrote. Any other file raises an `InputError` that names it."""
    return Model(*read_model(Path(path)))
