"""A trained model, and applying it to new patients: the paper's second stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..baselines.learner import Predictor
from ..errors import InputError
from ..estimate import Estimator
from ..image.inputs import Images, channels_of
from ..image.volume import Image, Volume
from ..methods import METHODS, Extent
from ..progress import Progress, silent
from ..result import Result
from ..rounds import Round
from ..segmenter import Segmenter
from ..settings import Settings
from .estimator import ModelEstimator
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

    @property
    def needs_roi(self) -> bool:
        """If there are no seeds. A model that searches the whole image takes none."""
        return METHODS[self.method].extent is not Extent.IMAGE

    def merged(self, settings: Settings) -> Settings:
        """The settings to apply the model with. Any but a default that contradicts the model's own is refused."""
        scope = {} if self.needs_roi else {"scope": "all"}
        return merged(settings, {"method": self.method, **self.feature_settings, **scope})

    def segmenter(self, images: Images, roi: Image | None = None, settings: Settings | None = None) -> Segmenter:
        """One that suits the model. Pass `estimator` to its `segment`, with seeds or without."""
        if roi is None and not self.needs_roi:
            grid = channels_of(images)[0].grid
            roi = Volume(np.broadcast_to(True, grid.shape), grid)
        return Segmenter(images, roi, self.merged(settings or Settings()))

    def apply(
        self,
        images: Images,
        roi: Image | None = None,
        progress: Progress = silent,
        *,
        seeds: Image | None = None,
        previous: Image | None = None,
        **settings: Any,
    ) -> Result:
        """Segment a new patient's lesion, from a roi, seeds or both. The arguments are those of `segment`.

        `images` are the same channels in the same order as in training. `settings` are fields of `Settings`, such
        as `scope`; the method and those in `feature_settings` stay the model's.
        """
        if roi is None and seeds is None and previous is None and self.needs_roi:
            raise InputError("There is no box, and the model needs one; put a box around the lesion, or mark it.")
        segmenter = self.segmenter(images, roi, Settings(**settings))
        return segmenter.segment(seeds, previous=previous, progress=progress, estimator=self.estimator)

    @cached_property
    def estimator(self) -> Estimator:
        """The model as `Segmenter.segment` takes it."""
        return ModelEstimator(self.predictor, self.channels, self.feature_settings)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON. The file appears whole or not at all."""
        check_saves_model(self.method)
        write_model(Path(path), self.method, self.channels, self.feature_settings, self.predictor)


def load_model(path: str | PathLike[str]) -> Model:
    """Read what `Model.save` wrote. Any other file raises an `InputError` that names it."""
    return Model(*read_model(Path(path)))
