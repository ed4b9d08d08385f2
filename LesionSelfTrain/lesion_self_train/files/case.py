"""The files of one patient."""

from dataclasses import dataclass
from typing import Self

import SimpleITK as sitk

from ..cohort.paths import CasePaths
from ..errors import InputError
from ..models.case import Case
from ..paths.formats import is_picture
from .images import read_images
from .masks import read_mask
from .strokes import read_strokes


@dataclass(frozen=True)
class CaseFiles(CasePaths):
    """Reads them: see `read_images` and `read_strokes`."""

    @classmethod
    def of(cls, paths: CasePaths) -> Self:
        return cls(**vars(paths))

    @property
    def calibrated(self) -> bool:
        """Whether sizes are in millimetres rather than pixels."""
        return not is_picture(self.images[0])

    def read(self) -> Case:
        return self.read_with_tissues()[0]

    def read_with_tissues(self) -> tuple[Case, dict[int, str]]:
        """The case, and the names of the further tissue classes in its strokes."""
        if self.problem:
            raise InputError(self.problem)
        images = read_images(self.images, self.series, self.channels)
        if len(self.images) == 1 and len(self.series) <= 1 and not self.channels:
            images = _enhanced_first(images)
        strokes = self.seeds and read_strokes(self.seeds, images[0], self.lesion, self.background)
        roi, truth = (path and read_mask(path, images[0]) for path in (self.roi, self.truth))
        case = Case(images, strokes and strokes.labels, roi, truth, self.name)
        return case, strokes.tissues if strokes else {}


def _enhanced_first(images: list[sitk.Image]) -> list[sitk.Image]:
    """The second phase of a dynamic scan leads, as in the panel, so that a model sees the same channels in both."""
    phases = images if len(images) > 1 else _component_phases(images[0])
    return [*phases[1:2], phases[0], *phases[2:]]


def _component_phases(image: sitk.Image) -> list[sitk.Image]:
    """A stack's components are phases, unless they are the three bytes of a colour."""
    count = image.GetNumberOfComponentsPerPixel()
    if count == 1 or image.GetDepth() <= 1 or (count == 3 and image.GetPixelID() == sitk.sitkVectorUInt8):
        return [image]
    return [sitk.VectorIndexSelectionCast(image, index) for index in range(count)]
