"""The volumes and phases that become the engine's channels."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import slicer

from lesion_self_train import InputError
from lesion_self_train.image.motion import aligned
from lesion_self_train.image.resample import values_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress, silent

from .geometry import Frame, frameOf
from .series import phaseTimes, readPhases, seriesKey, seriesOf
from .volumes import readVolume, volumeKey


@dataclass(frozen=True)
class ImageNodes:
    """One patient's image nodes. The first of the chosen `phases` of the `series` is the pre-contrast one."""

    volume: slicer.vtkMRMLScalarVolumeNode
    further: Sequence[slicer.vtkMRMLScalarVolumeNode] = ()
    series: slicer.vtkMRMLNode | None = None
    phases: Sequence[int] = ()
    correctMotion: bool = False

    @property
    def frame(self) -> Frame:
        return frameOf(self.volume)

    def key(self) -> Hashable:
        """Changes whenever `read` would give something else."""
        volumes = tuple(map(volumeKey, self._volumes()))
        return self.volume.GetID(), volumes, seriesKey(self.series), tuple(self.phases), self.correctMotion

    def read(self) -> Images:
        volumes = [readVolume(node, self.frame) for node in self._volumes()]
        if self.series is None:
            return Images(volumes[0], volumes[1:], [], [], self.correctMotion)
        chosen = [index for index in self.phases if index < len(phaseTimes(self.series)[0])]
        if len(chosen) < 2:
            raise InputError("A DCE series needs two phases; choose one before contrast and one after, or no series.")
        phases = readPhases(self.series, self.frame)
        main = phases[chosen[1]] if self._showsSeries() else volumes.pop(0)
        return Images(main, volumes, phases[chosen[0] :], [phases[index] for index in chosen], self.correctMotion)

    def _showsSeries(self) -> bool:
        return self.series is not None and seriesOf(self.volume) is self.series

    def _volumes(self) -> list[slicer.vtkMRMLScalarVolumeNode]:
        """A volume that shows the series is left out, so that the phase on display does not change the result."""
        further = [node for node in self.further if node is not self.volume]
        return further if self._showsSeries() else [self.volume, *further]


class Images:
    """Views of the voxels, free of MRML, so that the worker may use them. Each image is aligned once, if asked."""

    def __init__(
        self, main: Volume, further: list[Volume], phases: list[Volume], chosen: list[Volume], correctMotion: bool
    ) -> None:
        self.main = main
        self._further, self._phases, self._chosen = further, phases, chosen
        self._correctMotion = correctMotion
        self._inPlace = {main: main}

    def channels(self, progress: Progress = silent) -> list[Volume]:
        others = [image for image in (*self._chosen, *self._further) if image is not self.main]
        return [self.main, *self._aligned(others, progress)]

    def phases(self, progress: Progress = silent) -> list[Volume]:
        """Every phase from the pre-contrast one on."""
        return self._aligned(self._phases, progress)

    def subtraction(self, progress: Progress = silent) -> Volume:
        """The first chosen phase after contrast, minus the one before."""
        before, after = self._aligned(self._chosen[:2], progress)
        return Volume(np.nan_to_num(values_on(after.grid, after) - values_on(after.grid, before)), after.grid)

    def _aligned(self, images: list[Volume], progress: Progress) -> list[Volume]:
        for done, image in enumerate(images):
            if self._correctMotion and image not in self._inPlace and image.array.ndim == self.main.array.ndim == 3:
                progress(done / len(images), "Correcting motion")
                self._inPlace[image] = aligned(image, self.main)
        return [self._inPlace.get(image, image) for image in images]
