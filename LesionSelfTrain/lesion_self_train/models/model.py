"""The paper's second stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..baselines.classifiers.classifier import Classifier
from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..image.inputs import Images
from ..image.volume import Image
from ..methods import METHODS
from ..progress import Progress, silent
from ..result import Result
from ..rounds import Round
from ..segmenter import Segmenter
from ..settings import PREPARATION, Settings
from .file import read_model, write_model


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` learnt."""

    method: str
    channels: int
    feature_settings: Mapping[str, Any]  # the settings that its features were computed with
    classifier: Classifier

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The self-training that made it; a file does not keep them."""
        return self.classifier.rounds

    def apply(self, images: Images, roi: Image, progress: Progress = silent, **settings: Any) -> Result:
        """Segment the lesion in a new patient's box.

        `images` are the same channels in the same order as in training. `settings` are fields of `Settings`, such
        as `scope`; the method and those in `feature_settings` stay the model's.
        """
        chosen = Settings(**{**settings, "method": self.method, **self.feature_settings})
        return Segmenter(images, roi, chosen).segment(None, progress=progress, estimator=self.estimator)

    def estimator(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        """The model as an `Estimator`, for `Segmenter.segment`."""
        if len(crop.channels) != self.channels:
            raise InputError(
                f"The model was trained on {self.channels} channel(s) and got {len(crop.channels)}; "
                "give it the same ones in the same order."
            )
        for name in PREPARATION:  # these have shaped the crop already
            if getattr(crop.settings, name) != self.feature_settings[name]:
                raise InputError(
                    f"The model was trained with {name} set to {self.feature_settings[name]}; set it so here too."
                )
        settings = replace(crop.settings, **self.feature_settings)
        if settings != crop.settings:
            crop = crop.kept(settings, lambda: replace(crop, settings=settings, _kept={}))
        estimate: Estimate = METHODS[self.method].load_learner().apply(self.classifier, crop, seeds, progress)
        return estimate

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. The file appears whole or not at all."""
        if not METHODS[self.method].saves_model:
            raise InputError(
                f"A {self.method} model holds patients' voxels and is never saved; train one of "
                f"{', '.join(name for name, method in METHODS.items() if method.saves_model)}."
            )
        write_model(Path(path), self.method, self.channels, self.feature_settings, self.classifier)


def load_model(path: str | PathLike[str]) -> Model:
    """Read what `Model.save` wrote. Any other file raises an `InputError` that names it."""
    return Model(*read_model(Path(path)))
