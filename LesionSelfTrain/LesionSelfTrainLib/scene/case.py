"""What belongs to one patient in the scene: the images, and the nodes that hold what was drawn on them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import slicer

from lesion_self_train import InputError
from lesion_self_train.image.labels import LESION
from lesion_self_train.image.segments import is_outline
from lesion_self_train.paths.text import natural_order

from .encoding import outlineFromJson, outlineToJson
from .i18n import _
from .images import ImageNodes, VolumeNodes, dceSeriesOf, namedPhases
from .lesions import newId
from .mrml.geometry import Frame, frameOf
from .mrml.nodes import Reference, References, Stored, Value, nodesOf, remove
from .mrml.segments import (
    Segment,
    newSegmentation,
    readSegments,
    segmentsOf,
)
from .mrml.series import seriesOf
from .mrml.tables import removeChart
from .mrml.volumes import siblingsOf
from .options import FORMAT_VERSION, MODULE_NAME
from .outline import Outline

_ATTRIBUTE = f"{MODULE_NAME}.Exam"


class Case(Stored):
    """A hidden node for each patient, so that one patient's strokes never meet another's image.

    docs/panel.md lists the entries under the names that a scene stores them by.
    """

    formatVersion = Value(1)
    name = Value("")  # in the worklist
    owned = References()  # the nodes that were made for it

    volume = Reference()
    further = References()
    seriesChosen = Value(False)  # otherwise it is the DCE series that the volume shows, if any
    chosenSeries = Reference()
    phaseVolumesChosen = Value(False)  # otherwise their names tell
    chosenPhaseVolumes = References()
    times = Value[list[float]]([])
    chosenPhases = Value[list[int] | None](None)
    correctMotion = Value(False)
    calibrated = Value[bool | None](None)
    subtraction = Reference()
    textures = References()
    earlier = Reference()  # the volume of the exam that this one follows up
    statuses = Value[dict[str, str]]({})  # what the follow-up found, by segment ID

    seeds = Reference("strokes")
    lesionId = Value("Lesion")
    backgroundId = Value("Background")
    otherIds = Value[list[str]]([])  # finished segments that `seeds` held when it was chosen
    roi = Reference("box")
    threshold = Value(0.5)
    editing = Value("", "revising")
    _outline = Value[Any](None, "outline")

    lesions = Reference()
    archive = Reference()  # the seeds of accepted lesions
    accepted = Value[dict[str, Any]]({})  # by lesion segment: its archived seeds, its box and its tissue segments

    table = Reference()
    changes = Reference()
    kineticsMap = Reference()
    enhancementChart = Reference()
    roundsChart = Reference()
    comparison = Reference()
    scores = Reference()

    @classmethod
    def all(cls, scene: slicer.vtkMRMLScene) -> list[Case]:
        return [cls(node) for node in nodesOf(scene, "vtkMRMLScriptedModuleNode") if node.GetAttribute(_ATTRIBUTE)]

    @classmethod
    def find(cls, volume: slicer.vtkMRMLVolumeNode) -> Case | None:
        """The case of this volume, or else one that counts it among its images."""
        cases = [case for case in cls.all(volume.GetScene()) if case.volume]
        own = (case for case in cases if case.volume is volume)
        return next(own, None) or next((case for case in cases if case.shows(volume)), None)

    @classmethod
    def of(cls, volume: slicer.vtkMRMLVolumeNode) -> Case:
        case = cls.find(volume)
        if case is None:
            case = cls(volume.GetScene().AddNewNodeByClass("vtkMRMLScriptedModuleNode", f"{volume.GetName()} case"))
            case.node.SetAttribute(_ATTRIBUTE, "1")
            case.volume, case.formatVersion = volume, FORMAT_VERSION
        return case

    @property
    def title(self) -> str:
        return self.name or str(self.volume.GetName())

    @property
    def frame(self) -> Frame:
        return frameOf(self.volume)

    @property
    def series(self) -> slicer.vtkMRMLNode | None:
        return self.chosenSeries if self.seriesChosen else dceSeriesOf(self.volume)

    @property
    def phaseVolumes(self) -> VolumeNodes:
        if self.phaseVolumesChosen:
            return self.chosenPhaseVolumes
        siblings = namedPhases(siblingsOf(self.volume))
        return namedPhases([self.volume, *self.further]) or (siblings if self.volume in siblings else ())

    def images(self) -> ImageNodes:
        scan = self.series, self.phaseVolumes, self.times, self.chosenPhases
        return ImageNodes(self.volume, self.further, *scan, self.correctMotion, self.calibrated)

    def shows(self, volume: slicer.vtkMRMLVolumeNode) -> bool:
        """Whether the volume is one of this case's images, or was made from them."""
        own = self.volume, self.subtraction, *self.further, *self.phaseVolumes, *self.textures
        return volume in own or (self.series is not None and seriesOf(volume) is self.series)

    def useSeries(self, series: slicer.vtkMRMLNode | None) -> None:
        self.seriesChosen, self.chosenSeries, self.chosenPhases = True, series, None

    def usePhaseVolumes(self, volumes: VolumeNodes) -> None:
        """In the order that their names give."""
        named, numbered = namedPhases(volumes), sorted(volumes, key=lambda volume: natural_order(volume.GetName()))
        self.phaseVolumesChosen, self.chosenPhaseVolumes = (
            True,
            tuple(named if len(named) == len(volumes) else numbered),
        )
        self.times, self.chosenPhases = [], None

    def useSeeds(self, node: slicer.vtkMRMLSegmentationNode | None) -> None:
        """Segments named Lesion and Background take those parts, or else the first two that hold strokes.

        A finished structure in it is never taken for strokes, since accepting a lesion clears those.
        """
        _checkApart(node, self.lesions)
        self.checkOwn(node)
        parts, segments = ("lesion", "background"), readSegments(node, self.frame)
        names = {key: segment.name.casefold() for key, segment in segments.items()}
        certain = parts if "background" in names.values() else ()  # a lone "Lesion" may well be a finished one
        self.otherIds = [
            key
            for key, segment in segments.items()
            if segment.isFinished or (names[key] not in certain and segment.mask and is_outline(segment.mask))
        ]
        names = {key: name for key, name in names.items() if key not in self.otherIds}
        unnamed = (key for key, name in names.items() if name not in parts)
        self.lesionId, self.backgroundId = (
            next((key for key in names if names[key] == part), None) or next(unnamed, None) or newId() for part in parts
        )
        self.seeds = node

    def useLesions(self, node: slicer.vtkMRMLSegmentationNode | None) -> None:
        _checkApart(self.seeds, node)
        self.checkOwn(node)
        self.lesions = node

    def useRoi(self, node: slicer.vtkMRMLMarkupsROINode | None) -> None:
        """The box that it replaces is removed if it is ours, and hidden if it is the user's."""
        self.checkOwn(node)
        if self.roi is not node and self.roi in self.owned:
            remove(self.roi)
        elif self.roi not in (None, node):
            self.roi.SetDisplayVisibility(False)
        self.roi = node
        if node:
            node.SetDisplayVisibility(True)

    def own[Node](self, node: Node) -> Node:
        self.owned = (*self.owned, node)
        return node

    def newSegmentation(self, purpose: str) -> slicer.vtkMRMLSegmentationNode:
        return self.own(newSegmentation(self.volume, purpose, self.volume.GetParentTransformNode()))

    def seedIds(self) -> dict[int, str]:
        """The segment of each of the engine's labels."""
        taken = {self.lesionId, self.backgroundId, *self.otherIds}
        classes = [key for key in segmentsOf(self.seeds) if key not in taken]
        return dict(enumerate([self.lesionId, self.backgroundId, *classes], start=LESION))

    def others(self) -> list[Segment]:
        return [segment for key, segment in readSegments(self.seeds, self.frame).items() if key in self.otherIds]

    def readOutline(self) -> Outline | None:
        """The outline that was last shown."""
        return outlineFromJson(self._outline, self.images().key())

    def writeOutline(self, outline: Outline | None) -> None:
        self._outline = outlineToJson(outline)

    def drawnNodes(self) -> list[slicer.vtkMRMLDisplayableNode]:
        return [node for node in (self.seeds, self.roi, self.lesions, self.kineticsMap, self.comparison) if node]

    def setVisible(self, visible: bool) -> None:
        for node in self.drawnNodes():
            node.SetDisplayVisibility(visible and node is not self.comparison)

    def highlight(self, lesionIds: Collection[str]) -> None:
        """Fill these lesions more strongly than the rest. The kinetics map shows through none."""
        if display := self.lesions and self.lesions.GetDisplayNode():
            with slicer.util.NodeModify(display):
                for key in segmentsOf(self.lesions):
                    opacity = 0 if self.kineticsMap else 0.6 if key in lesionIds else 0.2
                    if display.GetSegmentOpacity2DFill(key) != opacity:
                        display.SetSegmentOpacity2DFill(key, opacity)

    def remove(self) -> None:
        """Take it out of the scene, with every node that was made for it."""
        removeChart(self.enhancementChart)
        removeChart(self.roundsChart)
        last = [self.volume] if self.volume in self.owned else []  # so that no selector goes through the others
        others = [node for node in self.owned[::-1] if node not in last]
        for node in (self.table, self.changes, self.scores, *others, *last, self.node):
            remove(node)

    def checkOwn(self, node: slicer.vtkMRMLNode | None) -> None:
        for other in Case.all(self.node.GetScene()):
            if other != self and other.volume and node in other.drawnNodes():
                message = _("{node} belongs to {name}; choose another, or a copy of it.")
                raise InputError(message.format(node=node and node.GetName(), name=other.title))


def _checkApart(seeds: slicer.vtkMRMLNode | None, lesions: slicer.vtkMRMLNode | None) -> None:
    if seeds is not None and seeds is lesions:
        raise InputError(_("Strokes and lesions cannot share a segmentation; choose one for each."))
