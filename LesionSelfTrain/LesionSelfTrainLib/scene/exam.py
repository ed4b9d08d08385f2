"""What belongs to one volume: its channels, strokes, box and lesions."""

from __future__ import annotations

from typing import Any
from uuid import uuid4

import slicer

from lesion_self_train import InputError
from lesion_self_train.image.labels import BACKGROUND, LESION

from .geometry import frameOf
from .images import ImageNodes
from .inputs import Inputs
from .nodes import Reference, References, Stored, Value, nodesOf
from .options import MODULE_NAME, Options
from .segments import (
    BACKGROUND_COLOUR,
    LESION_COLOUR,
    addSegment,
    holdsStrokes,
    isFinished,
    newSegmentation,
    segmentsOf,
)
from .series import defaultPhases, seriesOf

_EXAM = f"{MODULE_NAME}.Exam"


class Exam(Stored):
    """A hidden node for each volume, so that one patient's strokes never meet another's image."""

    volume = Reference()
    further = References()
    seriesChosen = Value(False)  # otherwise it is the series that the volume shows, if any
    chosenSeries = Reference()
    chosenPhases = Value[list[int] | None](None)
    correctMotion = Value(False)
    subtraction = Reference()
    textures = References()

    strokes = Reference()
    lesionId = Value("Lesion")
    backgroundId = Value("Background")
    otherIds = Value[list[str]]([])  # finished segments that the segmentation held when it was chosen
    box = Reference()
    threshold = Value(0.5)
    previewing = Value(False)

    lesions = Reference()
    archive = Reference()  # the strokes of accepted lesions
    accepted = Value[dict[str, Any]]({})  # by lesion segment: its threshold, archived strokes and tissue segments
    revising = Value("")  # the accepted lesion whose strokes are back in use
    table = Reference()
    enhancementChart = Reference()
    roundsChart = Reference()
    comparison = Reference()
    scores = Reference()

    @classmethod
    def all(cls, scene: slicer.vtkMRMLScene) -> list[Exam]:
        return [cls(node) for node in nodesOf(scene, "vtkMRMLScriptedModuleNode") if node.GetAttribute(_EXAM)]

    @classmethod
    def find(cls, volume: slicer.vtkMRMLVolumeNode) -> Exam | None:
        """The exam of this volume, or of which it is the subtraction image."""
        return next((exam for exam in cls.all(volume.GetScene()) if volume in (exam.volume, exam.subtraction)), None)

    @classmethod
    def of(cls, volume: slicer.vtkMRMLVolumeNode) -> Exam:
        exam = cls.find(volume)
        if exam is None:
            exam = cls(volume.GetScene().AddNewNodeByClass("vtkMRMLScriptedModuleNode", f"{volume.GetName()} exam"))
            exam.node.SetAttribute(_EXAM, "1")
            exam.volume = volume
        return exam

    @property
    def series(self) -> slicer.vtkMRMLNode | None:
        return self.chosenSeries if self.seriesChosen else seriesOf(self.volume)

    @property
    def phases(self) -> list[int]:
        return defaultPhases(self.series) if self.chosenPhases is None else self.chosenPhases

    def images(self) -> ImageNodes:
        return ImageNodes(self.volume, self.further, self.series, self.phases, self.correctMotion)

    def inputs(self, options: Options) -> Inputs:
        return Inputs(
            self.images(),
            self.strokes,
            self.lesionId,
            self.backgroundId,
            classIds=self.classIds(),
            otherIds=self.otherIds,
            finished=self.lesions,
            finishedIds=[key for key in segmentsOf(self.lesions) if key not in self.segmentsOfLesion(self.revising)],
            box=self.box,
            settings=options.settings,
            model=options.model,
        )

    def strokeIds(self) -> list[str]:
        return [key for key in segmentsOf(self.strokes) if key not in self.otherIds]

    def classIds(self) -> list[str]:
        return sorted(set(self.strokeIds()) - {self.lesionId, self.backgroundId})

    def segmentsOfLesion(self, lesionId: str) -> list[str]:
        """An accepted lesion's segment, and those of the tissue classes that were accepted with it."""
        return [lesionId, *self.accepted.get(lesionId, {}).get("tissues", [])]

    def lesionIds(self) -> list[str]:
        """The result's segments that count as lesions, including any that the user has added."""
        tissues = {key for record in self.accepted.values() for key in record["tissues"]}
        return [key for key in segmentsOf(self.lesions) if key not in tissues]

    def shows(self, volume: slicer.vtkMRMLVolumeNode) -> bool:
        """Whether the volume is one of this exam's images, or was made from them."""
        own = self.volume, self.subtraction, *self.further, *self.textures
        return volume in own or (self.series is not None and seriesOf(volume) is self.series)

    def useSeries(self, series: slicer.vtkMRMLNode | None) -> None:
        self.seriesChosen, self.chosenSeries, self.chosenPhases = True, series, None

    def prepareStrokes(self) -> dict[int, str]:
        """Make whichever is missing of the segmentation and its two segments, and give their IDs by label."""
        if self.strokes is None:
            paintable = frameOf(self.volume) is None  # the Segment Editor cannot paint under a warp
            parent = self.volume.GetParentTransformNode() if paintable else None
            self.strokes = newSegmentation(self.volume, "strokes", parent)
        for key, name, colour in (
            (self.lesionId, "Lesion", LESION_COLOUR),
            (self.backgroundId, "Background", BACKGROUND_COLOUR),
        ):
            if key not in segmentsOf(self.strokes):
                addSegment(self.strokes, name, colour, key)
        return {LESION: self.lesionId, BACKGROUND: self.backgroundId}

    def useStrokes(self, node: slicer.vtkMRMLSegmentationNode | None) -> None:
        """Segments named Lesion and Background take those parts, or else the first two with strokes.

        A finished structure in it is never taken for strokes, since accepting a lesion clears those.
        """
        self._checkApart(node, self.lesions)
        parts = "lesion", "background"
        segments = segmentsOf(node)
        names = {key: segment.GetName().casefold() for key, segment in segments.items()}
        certain = parts if "background" in names.values() else ()  # a lone "Lesion" may well be a finished one
        self.otherIds = [
            key
            for key, name in names.items()
            if isFinished(segments[key]) or not (name in certain or holdsStrokes(node, key))
        ]
        names = {key: name for key, name in names.items() if key not in self.otherIds}
        unnamed = (key for key, name in names.items() if name not in parts)
        self.lesionId, self.backgroundId = (
            next((key for key in names if names[key] == part), None) or next(unnamed, None) or uuid4().hex
            for part in parts
        )
        self.strokes = node

    def useLesions(self, node: slicer.vtkMRMLSegmentationNode | None) -> None:
        self._checkApart(self.strokes, node)
        self.lesions = node

    def newBox(self) -> slicer.vtkMRMLMarkupsROINode:
        if self.box:
            self.box.SetDisplayVisibility(False)
        self.box = self.node.GetScene().AddNewNodeByClass("vtkMRMLMarkupsROINode", f"{self.volume.GetName()} box")
        self.box.CreateDefaultDisplayNodes()
        self.box.GetDisplayNode().SetFillVisibility(False)
        self.box.GetDisplayNode().SetPropertiesLabelVisibility(False)
        return self.box

    def setVisible(self, visible: bool) -> None:
        for node in filter(None, (self.strokes, self.box, self.lesions, None if visible else self.comparison)):
            node.SetDisplayVisibility(visible)

    @staticmethod
    def _checkApart(strokes: slicer.vtkMRMLNode | None, lesions: slicer.vtkMRMLNode | None) -> None:
        if strokes is not None and strokes is lesions:
            raise InputError("Strokes and lesions cannot share a segmentation; choose one for each.")
