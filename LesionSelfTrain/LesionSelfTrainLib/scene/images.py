"""The volumes and phases that become the engine's channels."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import slicer

from lesion_self_train import InputError
from lesion_self_train.image.motion import aligned
from lesion_self_train.image.phases import Acquisition, Phases, channel_order, chosen_phases
from lesion_self_train.image.units import Units
from lesion_self_train.image.volume import Volume
from lesion_self_train.paths.phase_names import named_phases
from lesion_self_train.progress import Progress, silent

from .i18n import _
from .mrml.geometry import Frame, frameOf
from .mrml.series import acquisitionsOf, frameLabels, phasesOf, readFrames, seriesKey, seriesOf
from .mrml.volumes import readVolume, volumeKey

type VolumeNodes = Sequence[slicer.vtkMRMLScalarVolumeNode]


def dceSeriesOf(volume: slicer.vtkMRMLVolumeNode) -> slicer.vtkMRMLNode | None:
    series = seriesOf(volume)
    return series if series and phasesOf(series) else None


def namedPhases(volumes: VolumeNodes) -> list[slicer.vtkMRMLScalarVolumeNode]:
    """Those with names such as "pre" and "post1", in time order."""
    volumes = list(dict.fromkeys(volumes))
    return [volumes[index] for index in named_phases([volume.GetName() for volume in volumes])]


@dataclass(frozen=True)
class ImageNodes:
    """One patient's image nodes. A DCE scan is a `series`, or else `phaseVolumes` in time order."""

    volume: slicer.vtkMRMLScalarVolumeNode
    further: VolumeNodes = ()  # if `volume` is among them, they give the order of all images
    series: slicer.vtkMRMLNode | None = None
    phaseVolumes: VolumeNodes = ()
    times: Sequence[float] = ()  # of the `phaseVolumes`, in seconds
    chosenPhases: Sequence[int] | None = None  # the first is before contrast
    correctMotion: bool = False
    calibrated: bool | None = None  # whether the spacing is in millimetres, if that is known

    @classmethod
    def of(cls, volume: slicer.vtkMRMLScalarVolumeNode, further: VolumeNodes = ()) -> ImageNodes:
        return cls(volume, further, dceSeriesOf(volume), namedPhases([volume, *further]))

    @property
    def frame(self) -> Frame:
        return frameOf(self.volume)

    def phaseTitles(self) -> list[str]:
        """Of all that could be phases."""
        if self.series is None:
            return [volume.GetName() for volume in self.phaseVolumes]
        labels, unit = frameLabels(self.series)
        return [f"{label} {unit}".strip() for label in labels]

    def phasesInUse(self) -> list[int]:
        """Those that are channels, counted as in `phaseTitles`."""
        if self.chosenPhases is None:
            return chosen_phases(self._allPhases())
        return [index for index in self.chosenPhases if index < len(self.phaseTitles())]

    def key(self) -> Hashable:
        """Changes whenever `read` would give something else."""
        phases = tuple(volume.GetID() for volume in self.phaseVolumes), tuple(self.times), tuple(self.phasesInUse())
        voxels = tuple(map(volumeKey, self._volumes())), self.series and seriesKey(self.series)
        return self.volume.GetID(), voxels, phases, self.correctMotion, self.calibrated

    def read(self) -> Images:
        nodes = self._volumes()
        volumes = [readVolume(node, self.frame) for node in nodes]
        times = dict(zip_longest(self.phaseVolumes, self.times))
        acquisitions = [Acquisition(source, time=times.get(node)) for source, node in enumerate(nodes, start=1)]
        if self.series is None:
            places = [nodes.index(node) for node in self.phaseVolumes]
        else:
            frames, start = readFrames(self.series, self.frame), 0 if self._showsSeries() else 1
            volumes[start:start], acquisitions[start:start] = frames, acquisitionsOf(self.series)
            places = list(range(start, start + len(frames)))
        chosen = [places[index] for index in self.phasesInUse()]
        if len(chosen) < 2 and places and (self.chosenPhases is not None or self.series is None):
            raise InputError(_("A DCE scan needs two phases; choose one before contrast and one after, or none."))
        phases = places[places.index(chosen[0]) :] if chosen else []
        channels = channel_order(acquisitions, phases, chosen)
        return Images(volumes, acquisitions, channels, phases, self.correctMotion, self.calibrated)

    def _allPhases(self) -> list[int]:
        return phasesOf(self.series) if self.series else list(range(len(self.phaseVolumes)))

    def _showsSeries(self) -> bool:
        return self.series is not None and seriesOf(self.volume) is self.series

    def _volumes(self) -> list[slicer.vtkMRMLScalarVolumeNode]:
        """A volume that shows the series is left out, so that the phase on display does not change the result."""
        phases = () if self.series else self.phaseVolumes
        nodes = [*self.further, *phases] if self.volume in self.further else [*phases, *self.further]
        if self.volume not in nodes:
            nodes.insert(0, self.volume)
        return [node for node in dict.fromkeys(nodes) if not (node is self.volume and self._showsSeries())]


class Images:
    """Views of the voxels, free of MRML, so that a worker may use them. Each image is aligned once, if asked."""

    def __init__(
        self,
        volumes: Sequence[Volume],
        acquisitions: Sequence[Acquisition],
        channels: Sequence[int],
        phases: Sequence[int],
        correctMotion: bool,
        calibrated: bool | None,
    ) -> None:
        self.leading = volumes[channels[0]]
        self.units = Units.of(self.leading, calibrated)
        self._channels = [volumes[index] for index in channels]
        self._phases = Phases.of(volumes, acquisitions, phases) if phases else None
        self._correctMotion = correctMotion
        self._inPlace = {self.leading: self.leading}

    def channels(self, progress: Progress = silent) -> list[Volume]:
        return self._aligned(self._channels, progress)

    def phases(self, progress: Progress = silent) -> Phases | None:
        """Every phase from the one before contrast on."""
        return self._phases and replace(self._phases, images=self._aligned(self._phases.images, progress))

    def _aligned(self, images: Sequence[Volume], progress: Progress) -> list[Volume]:
        for done, image in enumerate(images):
            if self._correctMotion and image not in self._inPlace and image.array.ndim == self.leading.array.ndim == 3:
                progress(done / len(images), _("Correcting motion"))
                self._inPlace[image] = aligned(image, self.leading)
        return [self._inPlace.get(image, image) for image in images]
