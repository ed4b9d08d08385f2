"""Read the files of one case."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import SimpleITK as sitk

from ..cohort.paths import CasePaths
from ..errors import InputError
from ..image.phases import Phases, channel_order, find_phases
from ..image.units import Units
from ..image.volume import Volume
from ..measure.lesions import NamedMask, lesions_of
from ..models.case import Case
from .images import read_scan
from .masks import read_lesions, read_mask
from .scan import Scan
from .strokes import read_strokes


@dataclass(frozen=True, eq=False)
class CaseImages:
    """A case's images in the files' order, and the indices of the DCE phases and of the channels among them."""

    scan: Scan
    phase_indices: list[int]
    channel_indices: list[int]

    @property
    def channels(self) -> Scan:
        """What the engine works on. The result lies on the first one's grid."""
        scan, order = self.scan, self.channel_indices
        return Scan(
            [scan.images[index] for index in order],
            [scan.acquisitions[index] for index in order],
            [scan.frames[index] for index in order],
        )

    @property
    def leading(self) -> sitk.Image:
        return self.scan.images[self.channel_indices[0]]

    @property
    def phases(self) -> Phases | None:
        return Phases.of(self.scan.images, self.scan.acquisitions, self.phase_indices) if self.phase_indices else None

    @property
    def units(self) -> Units:
        """A NRRD file cannot say that it is uncalibrated, so there the spacing decides, as in the panel."""
        index = self.channel_indices[0]
        calibrated = self.scan.acquisitions[index].calibrated
        return Units.of(self.leading, calibrated if self.scan.frames[index] or not calibrated else None)


@dataclass(frozen=True)
class CaseFiles(CasePaths):
    """The paths, with the means to read them. Each method raises the case's `problem`, if it has one."""

    @classmethod
    def of(cls, paths: CasePaths) -> Self:
        return cls(**vars(paths))

    def read(self) -> Case:
        return self.read_case(self.read_images())[0]

    def read_images(self) -> CaseImages:
        """Chosen `channels` stay as they are, and count as phases only if `phases` says so."""
        if self.problem:
            raise InputError(self.problem)
        scan = read_scan(self.images, self.series, self.channels)
        everything, acquisitions = list(range(len(scan.images))), scan.acquisitions
        if acquisitions[-1].source + 1 == len(self.images):
            acquisitions[:] = [replace(each, name=self.image_names[each.source]) for each in acquisitions]
        phases = everything if self.phases else [] if self.channels else find_phases(scan.images, acquisitions)
        if self.phases or (self.times and not self.channels):
            self._check_phases(scan, phases)
            for index, time in zip(phases, self.times, strict=False):
                acquisitions[index] = replace(acquisitions[index], time=time)
        return CaseImages(scan, phases, everything if self.channels else channel_order(acquisitions, phases))

    def read_phases(self, images: CaseImages) -> Phases | None:
        """All the phases, also if `channels` has left some out of `images`."""
        if self.channels and not self.phases and images.scan.acquisitions[0].repeat != "cine":
            images = replace(self, channels=()).read_images()
        return images.phases

    def read_case(self, images: CaseImages) -> tuple[Case, dict[int, str]]:
        """The case, and the names of the further tissue classes in its strokes."""
        strokes = self.seeds and read_strokes(self.seeds, images.leading, self.lesion, self.background)
        roi, truth = (path and read_mask(path, images.leading) for path in (self.roi, self.truth))
        case = Case(images.channels.images, strokes and strokes.labels, roi, truth, self.name)
        return case, strokes.tissues if strokes else {}

    def read_lesions(self, images: CaseImages, path: Path | None = None) -> list[NamedMask]:
        """The lesions in `path`, or else in the case's mask or its truth."""
        path = path or self.mask or self.truth
        if path is None:
            raise InputError("The case has no mask; give it a file called mask, or say where the masks are.")
        lesions = lesions_of(read_lesions(path, images.leading), self.split)
        grid = images.units.grid
        for name, mask in lesions:
            if any(span.start == span.stop for span in grid.box_around(mask.grid)):
                raise InputError(f"{name!r} in {path} lies outside the image; give the mask that belongs to it.")
        return lesions

    def _check_phases(self, scan: Scan, phases: list[int]) -> None:
        if self.times and not phases:
            raise InputError("There are times but no DCE phases; add --phases if the images are those, in time order.")
        Phases([Volume.of(scan.images[index]) for index in phases], self.times or None)
