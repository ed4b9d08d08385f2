"""What `segment`, `apply` and `batch` do to one case."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..files.case import CaseFiles
from ..files.results import write_result
from ..image.inputs import channels_of
from ..measure.lesions import Lesion, measure_lesions
from ..progress import Progress, silent
from ..result import Result
from ..segmenter import segment
from ..settings import FEATURE_SETTINGS, Settings

if TYPE_CHECKING:  # models bring a second's worth of scikit-learn
    from ..models.model import Model

MODEL_SETTINGS = ("method", *FEATURE_SETTINGS)
"""The settings that a model brings with it."""


@dataclass(frozen=True)
class Segmented:
    """A result, with its measures and the names of its further tissue classes."""

    result: Result
    lesions: list[Lesion]
    tissues: Mapping[int, str]

    def write(self, path: Path, notes: Mapping[str, str] | None = None) -> None:
        write_result(path, self.result, self.tissues, notes)


@dataclass(frozen=True)
class Recipe:
    """Settings, and the model to use in place of strokes, if any."""

    given: Mapping[str, Any]
    model: Model | None = None

    def __post_init__(self) -> None:
        if self.model and (fixed := [name for name in MODEL_SETTINGS if name in self.given]):
            raise InputError(f"A model brings its own {fixed[0]}; leave that option out, or train again with it.")

    @property
    def settings(self) -> Settings:
        return Settings(
            **self.given, **{"method": self.model.method, **self.model.feature_settings} if self.model else {}
        )

    def segment(self, files: CaseFiles, progress: Progress = silent) -> Segmented:
        case, tissues = files.read_with_tissues()
        first, given = channels_of(case.images)[0], dict(self.given)
        if not files.calibrated:  # sizes count in pixels, whatever the picture's print resolution
            given["smallest_lesion"] = self.settings.smallest_lesion * first.grid.voxel_volume
        if self.model is None:
            result = segment(case.images, case.seeds, case.roi, progress=progress, **given)
        elif case.roi is None:
            raise InputError("There is no box, and a model needs one; put a box around the lesion.")
        else:
            result = self.model.apply(case.images, case.roi, progress, **given)
        return Segmented(result, measure_lesions(result.crop_mask, first), tissues)
