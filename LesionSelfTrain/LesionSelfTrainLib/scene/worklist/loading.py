"""Read a patient's files on a worker, then put them into the scene."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import slicer

from lesion_self_train.files.case import CaseFiles, CaseImages
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from ..annotations import Annotations
from ..case import Case
from ..encoding import annotationsFromJson
from ..i18n import _
from ..maps import writeSubtraction
from ..mrml.volumes import newVolume, prepared
from ..options import Options
from ..storage import writeAnnotations
from .folder import Folder


@dataclass(frozen=True)
class Patient:
    """What the files hold. `unfinished` work takes the place of the `saved` annotations."""

    name: str
    images: CaseImages
    volumes: dict[int, Volume]  # the channels and phases that the command line would take, by their place in the scan
    subtraction: Volume | None
    saved: Annotations
    unfinished: dict[str, Any] | None

    @classmethod
    def read(cls, files: CaseFiles, folder: Folder, progress: Progress) -> Patient:
        progress(0, _("Reading the images"))
        images = files.read_images()
        progress(0.8, _("Reading the lesions"))
        phases, unfinished = images.phases, folder.readUnfinished(files)
        saved = Annotations() if unfinished else folder.readAnnotations(files, images)
        indices = sorted({*images.channel_indices, *images.phase_indices})
        volumes = {index: prepared(Volume.of(images.scan.images[index])) for index in indices}
        return cls(files.name, images, volumes, prepared(phases.subtraction()) if phases else None, saved, unfinished)

    def addTo(self, scene: slicer.vtkMRMLScene) -> Case:
        images, nodes = self.images, {}
        for index, volume in self.volumes.items():
            name = f"{self.name} {self._titleOf(index)}".strip()
            nodes[index] = newVolume(scene, name, volume, None)
        case, phases = Case.of(nodes[images.channel_indices[0]]), images.phases
        case.name, case.calibrated = self.name, images.units.calibrated
        case.owned = case.further = tuple(nodes.values())
        case.phaseVolumesChosen, case.chosenPhaseVolumes = True, tuple(nodes[index] for index in images.phase_indices)
        case.times = list(phases.times or ()) if phases else []
        if self.subtraction:
            writeSubtraction(case, self.subtraction)
        if self.unfinished:
            Options.of(scene).changedSettings = self.unfinished["settings"]  # which its outline was found with
            writeAnnotations(case, annotationsFromJson(self.unfinished["annotations"], case.images().key()))
        else:
            writeAnnotations(case, self.saved)
        return case

    def _titleOf(self, index: int) -> str:
        phases, acquisitions = self.images.phase_indices, self.images.scan.acquisitions
        if index in phases:
            return _("phase {number}").format(number=phases.index(index))
        return acquisitions[index].name or str(index + 1) if len(acquisitions) > 1 else ""
