"""What `segment`, `refine`, `apply` and `batch` do to one case."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files.case import CaseFiles, CaseImages
from ..files.results import write_result
from ..measure.lesions import Lesion, measure_lesions
from ..progress import Progress, silent
from ..result import Result
from ..segmenter import segment
from ..settings import Settings

if TYPE_CHECKING:  # models bring a second's worth of scikit-learn
    from ..models.model import Model


@dataclass(frozen=True)
class CaseResult:
    """A result, with the images that it came from and the names of its further tissue classes."""

    result: Result
    images: CaseImages
    tissues: Mapping[int, str]

    @cached_property
    def lesions(self) -> list[Lesion]:
        return measure_lesions(self.result.crop_mask, self.images.leading)

    def write(self, path: Path) -> None:
        write_result(path, self.result, self.tissues, scan=self.images.channels)


@dataclass(frozen=True)
class Task:
    """Settings, and the model to use in place of strokes, if any."""

    settings: Settings
    model: Model | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], model: Model | None = None) -> Task:
        return cls(model.merged(Settings(**given)) if model else Settings(**given), model)

    def run(self, files: CaseFiles, progress: Progress = silent) -> CaseResult:
        images = files.read_images()
        case, tissues = files.read_case(images)
        settings = asdict(settings_for(images, self.settings))
        if self.model:
            result = self.model.apply(case.images, case.roi, progress, **settings)
        else:
            result = segment(case.images, case.seeds, case.roi, progress=progress, **settings)
        return CaseResult(result, images, tissues)


def settings_for(images: CaseImages, settings: Settings) -> Settings:
    """Without millimetres, the smallest lesion counts in pixels, whatever the picture's print resolution."""
    scale = 1 if images.units.calibrated else images.units.grid.voxel_volume
    return replace(settings, smallest_lesion=settings.smallest_lesion * scale)
