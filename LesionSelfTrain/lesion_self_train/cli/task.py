"""What `segment`, `refine`, `apply` and `batch` do to one case."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files.case import CaseFiles, CaseImages
from ..files.masks import read_lesions, read_mask
from ..files.results import LABELLED, write_lesions, write_result
from ..image.volume import Volume
from ..measure.labels import labels_of, names_by_label, shared_out
from ..measure.lesions import Lesion, measure_lesions
from ..paths.formats import has_suffix
from ..progress import Progress, silent
from ..result import Result
from ..segmenter import Segmenter, segment
from ..settings import Settings

if TYPE_CHECKING:  # models bring a second's worth of scikit-learn
    from ..models.model import Model


@dataclass(frozen=True)
class CaseResult:
    """A result, with the images that it came from and the names of its further tissue classes."""

    result: Result
    images: CaseImages
    tissues: Mapping[int, str]
    rough: Mapping[str, Volume] = field(default_factory=dict)  # the lesions that were refined

    @cached_property
    def lesions(self) -> list[Lesion]:
        return measure_lesions(self.result.crop_mask, self.images.leading)

    def write(self, path: Path) -> None:
        """Several refined lesions keep their names and labels."""
        if len(self.rough) > 1 and has_suffix(path, *LABELLED):
            names, masks = names_by_label(list(self.rough)), shared_out(self.result.crop_mask, [*self.rough.values()])
            labels = labels_of(dict(zip(names, masks, strict=True)), self.result.image_grid)
            write_lesions(path, labels, names, self.images.channels)
        else:
            write_result(path, self.result, self.tissues, scan=self.images.channels)


@dataclass(frozen=True)
class Task:
    """Settings, and perhaps a model, an outline to correct, or else a mask to refine."""

    settings: Settings
    model: Model | None = None
    previous: Path | None = None
    rough: Path | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], model: Model | None = None) -> Task:
        return cls(model.merged(Settings(**given)) if model else Settings(**given), model)

    def run(self, files: CaseFiles, progress: Progress = silent) -> CaseResult:
        images = files.read_images()
        case, tissues = files.read_case(images)
        settings = asdict(settings_for(images, self.settings))
        if self.rough:
            segmenter, mask = (
                Segmenter(case.images, case.roi, Settings(**settings)),
                read_mask(self.rough, images.leading),
            )
            result = segmenter.refine(mask, case.seeds, progress=progress)
            return CaseResult(result, images, {}, read_lesions(self.rough, images.leading))
        previous = self.previous and read_mask(self.previous, images.leading)
        if self.model:
            result = self.model.apply(case.images, case.roi, progress, seeds=case.seeds, previous=previous, **settings)
        else:
            result = segment(case.images, case.seeds, case.roi, previous=previous, progress=progress, **settings)
        return CaseResult(result, images, tissues)


def settings_for(images: CaseImages, settings: Settings) -> Settings:
    """Without millimetres, the smallest lesion counts in pixels, whatever the picture's print resolution."""
    scale = 1 if images.units.calibrated else images.units.grid.voxel_volume
    return replace(settings, smallest_lesion=settings.smallest_lesion * scale)
