"""Everything in the scene that one segmentation depends on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import slicer
from scipy import ndimage as ndi

from lesion_self_train import InputError, Settings
from lesion_self_train.image.grid import Grid
from lesion_self_train.image.labels import BACKGROUND, LESION
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume

from .geometry import merged
from .images import ImageNodes
from .segments import readOwnSegment, readSegment, segmentsKey
from .volumes import boxKey, isPlaced, readBox


@dataclass(frozen=True)
class Inputs:
    """In `strokes`, the `classIds` are further tissue classes, and the `otherIds` are no strokes.

    Those, and the `finishedIds` in `finished`, are not this lesion.
    """

    images: ImageNodes
    strokes: slicer.vtkMRMLSegmentationNode | None = None
    lesionId: str = ""
    backgroundId: str = ""
    classIds: Sequence[str] = ()
    otherIds: Sequence[str] = ()
    finished: slicer.vtkMRMLSegmentationNode | None = None
    finishedIds: Sequence[str] = ()
    box: slicer.vtkMRMLMarkupsROINode | None = None
    settings: Settings = field(default_factory=Settings)
    model: Path | None = None
    masking: Hashable = None  # stands for whatever else shapes the outline

    @property
    def strokeIds(self) -> dict[int, str]:
        """The segment of each of the engine's labels."""
        further = dict(enumerate(self.classIds, start=BACKGROUND + 1))
        return {LESION: self.lesionId, BACKGROUND: self.backgroundId, **further}

    def regionKey(self) -> Hashable:
        """While this and the images stay the same, the engine's prepared region and features hold."""
        modelSaved = self.model and self.model.is_file() and self.model.stat().st_mtime_ns
        return boxKey(self.box), self.settings, self.model, modelSaved

    def marksKey(self) -> Hashable:
        """Changes whenever anything but the images does."""
        strokeIds = tuple(self.strokeIds.values())
        drawn = segmentsKey(self.strokes, (*strokeIds, *self.otherIds)), segmentsKey(self.finished, self.finishedIds)
        return self.regionKey(), strokeIds, drawn, self.masking

    def isMarked(self) -> bool:
        return isPlaced(self.box) or readOwnSegment(self.strokes, self.lesionId) is not None

    def check(self) -> None:
        """Say what is missing, at a cost that suits a button's tooltip."""
        if self.model and not isPlaced(self.box):
            raise InputError("The model needs a box; put one around the lesion.")
        if not self.isMarked():
            raise InputError("There are neither lesion strokes nor a box; paint on the lesion, or put a box around it.")

    def readBox(self) -> Volume | None:
        return readBox(self.box, self.images.frame, max(self.images.volume.GetSpacing()))

    def readStrokes(self) -> Volume | None:
        frame = self.images.frame
        return merged([(label, readSegment(self.strokes, key, frame)) for label, key in self.strokeIds.items()])

    def readExcluded(self, image: Grid) -> Volume | None:
        """What is not this lesion. A segment beside the strokes that surrounds them, as an organ does, is left out."""
        frame = self.images.frame
        lesion = readSegment(self.strokes, self.lesionId, frame)
        others = filter(None, (readSegment(self.strokes, key, frame) for key in self.otherIds))
        masks = [readSegment(self.finished, key, frame) for key in self.finishedIds]
        masks += [mask for mask in others if not (lesion and _surrounds(mask, lesion, image))]
        excluded = merged([(1, mask) for mask in masks])
        if excluded and lesion and labels_on(lesion.grid, excluded)[lesion.array].all():
            raise InputError("The lesion strokes lie in a finished segment; paint on another lesion.")
        return excluded


def _surrounds(mask: Volume, strokes: Volume, image: Grid) -> bool:
    """Judged by the voxels next to the strokes, since painting may have cut the strokes out of the mask."""
    grid = strokes.grid.cropped(tuple(slice(-1, size + 1) for size in strokes.grid.shape))
    painted = labels_on(grid, strokes)
    beside = (
        ndi.binary_dilation(painted) & ~painted & labels_on(grid, Volume(np.broadcast_to(True, image.shape), image))
    )
    return bool(2 * labels_on(grid, mask)[beside].sum() > beside.sum())
