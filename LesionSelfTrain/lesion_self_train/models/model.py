"""The paper's second stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..learn.classifier import Classifier
from ..learn.rounds import Round
from ..methods.estimate import Estimate
from ..methods.table import METHODS
from ..prepare.inputs import Images
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..progress import Progress, silent
from ..result import Result
from ..segmenter import Segmenter
from ..settings import PREPARATION, Settings
from ..volume import Image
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

    def estimator(self, region: Region, marks: Marks, progress: Progress) -> Estimate:
        """The model as an `Estimator`, for `Segmenter.segment`."""
        if len(region.channels) != self.channels:
            raise InputError(
                f"The model was trained on {self.channels} channel(s) and got {len(region.channels)}; "
                "give it the same ones in the same order."
            )
        for name in PREPARATION:  # these have shaped the region already
            if getattr(region.settings, name) != self.feature_settings[name]:
                raise InputError(
                    f"The model was trained with {name} set to {self.feature_settings[name]}; set it so here too."
                )
        settings = replace(region.settings, **self.feature_settings)
        if settings != region.settings:
            region = region.kept(settings, lambda: replace(region, settings=settings, _kept={}))
        estimate: Estimate = METHODS[self.method].load_learner().apply(self.classifier, region, marks, progress)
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
