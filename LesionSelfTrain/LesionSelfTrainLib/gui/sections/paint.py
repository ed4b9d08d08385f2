"""Strokes and the box. A hidden Segment Editor does the painting."""

from collections.abc import Hashable
from functools import partial

import qt
import slicer
from slicer.i18n import tr as _

from lesion_self_train.image.labels import BACKGROUND, LESION

from ...scene.annotations import Annotations
from ...scene.case import Case
from ...scene.lesions import withTissueClass
from ...scene.mrml.nodes import singleton
from ...scene.mrml.views import volumesOnShow
from ...scene.options import MODULE_NAME
from ...scene.storage import prepareSeeds
from ..controls import fill
from ..views import RoiPlacement, turnToSlices
from . import Section

_BRUSH = "BrushRelativeDiameter"


class PaintSection(Section):
    def connect(self) -> None:
        ui, panel, workspace = self.ui, self.panel, self.workspace
        self._placement: RoiPlacement | None = None
        self._case: Case | None = None  # the one that the brush was taken up for
        self._views: Hashable = None
        workspace.release = self.exit
        self._attachEditor()
        ui.editor.setMRMLScene(panel.scene)
        panel.command(ui.lesionButton, partial(self.takeBrush, LESION), "L")
        panel.command(ui.backgroundButton, partial(self.takeBrush, BACKGROUND), "N")
        panel.command(ui.roiButton, self._placeRoi, "P")
        panel.command(ui.eraseButton, self._takeEraser, "E")
        panel.command(ui.clearButton, self._clear, "Shift+E")
        panel.command(ui.undoButton, workspace.undo, "Z", "Ctrl+Z")
        panel.command(ui.redoButton, workspace.redo, "Y", "Ctrl+Y", "Ctrl+Shift+Z")
        panel.command(ui.addTissueButton, self._addTissueClass)
        panel.onKey("Esc", self._putToolsDown)
        panel.on(ui.tissueComboBox, "activated(int)", lambda index: self.takeBrush(BACKGROUND + 1 + index))
        panel.on(ui.brushSlider, "valueChanged(double)", self._setBrushSize)

    def poll(self) -> None:
        """Each patient opens ready for painting."""
        case = self.workspace.chosen if self.panel.entered else None
        if case != self._case or (case and case.seeds is not self.ui.editor.segmentationNode()):
            self.exit()
            self._case = case
            if case:
                turnToSlices(case.volume)
                self.takeBrush(LESION)
        if case and self._placement and self._placement.isOver():
            roi, self._placement = self._placement.end(), None
            case.useRoi(case.own(roi) if roi else case.roi)
            self.takeBrush(LESION)
        views = case and {view for view, volume in volumesOnShow(self.panel.scene).items() if case.shows(volume)}
        if views != self._views and self.ui.editor.activeEffect():
            self.ui.editor.setupViewObservations()  # it listens only to the views that show the strokes
        self._views = frozenset(views or ())

    def state(self) -> Hashable:
        return self._tool(), self._brushSize()

    def show(self, case: Case | None) -> None:
        ui, tool, history = self.ui, self._tool(), self.workspace.history
        tools = {LESION: ui.lesionButton, BACKGROUND: ui.backgroundButton, "Erase": ui.eraseButton, "Box": ui.roiButton}
        for each, button in tools.items():
            button.checked = tool == each
        seeds = self.workspace.annotations.seeds
        fill(ui.tissueComboBox, [(str(label), seeds[label].name) for label in seeds if label > BACKGROUND])
        ui.tissueComboBox.currentIndex = ui.tissueComboBox.findData(str(tool))
        if size := self._brushSize():
            ui.brushSlider.value = size
        self.needCase(*tools.values(), ui.clearButton, ui.brushSlider, ui.addTissueButton)
        self.panel.offer(ui.undoButton, history.checkUndo)
        self.panel.offer(ui.redoButton, history.checkRedo)

    def takeBrush(self, label: int = LESION) -> None:
        case, editor = self.workspace.case, self.ui.editor
        self._endPlacement()
        prepareSeeds(case)
        node = self._attachEditor()
        editor.setSegmentationNode(case.seeds)
        editor.setSourceVolumeNode(case.volume)
        editor.setCurrentSegmentID(case.seedIds()[label])
        node.SetOverwriteMode(node.OverwriteNone if case.otherIds else node.OverwriteAllSegments)
        editor.setActiveEffectByName("Paint")
        self._setBrushSize(self.ui.brushSlider.value)

    def exit(self) -> None:
        self._putToolsDown()
        if self.ui.editor.segmentationNode():
            self.ui.editor.setSourceVolumeNode(None)  # or it would go through the volumes as they are removed
            self.ui.editor.setSegmentationNode(None)
        self._case = None

    def _tool(self) -> int | str | None:
        """The label that a drag in a view would paint, or what else it would do."""
        effect, case = self.ui.editor.activeEffect(), self._case
        if self._placement:
            return "Box"
        if not (effect and case and case.volume) or effect.name != "Paint":
            return effect.name if effect else None
        return next((label for label, key in case.seedIds().items() if key == self.ui.editor.currentSegmentID()), None)

    def _brushSize(self) -> float | None:
        size = self.ui.editor.activeEffect() and self._attachEditor().GetAttribute(_BRUSH)
        return float(size) if size else None

    def _setBrushSize(self, size: float) -> None:
        self.ui.editor.effectByName("Paint").setCommonParameter(_BRUSH, size)

    def _attachEditor(self) -> slicer.vtkMRMLSegmentEditorNode:
        node = singleton(self.panel.scene, "vtkMRMLSegmentEditorNode", MODULE_NAME)
        self.ui.editor.setMRMLSegmentEditorNode(node)
        return node

    def _takeEraser(self) -> None:
        self.takeBrush()
        self.ui.editor.setActiveEffectByName("Erase")
        self.ui.editor.activeEffect().setParameter("EraseAllSegments", int(not self.workspace.case.otherIds))

    def _placeRoi(self) -> None:
        volume = self.workspace.case.volume
        self._putToolsDown()
        self._placement = RoiPlacement(volume)

    def _endPlacement(self) -> None:
        if self._placement:
            self._placement.end()
        self._placement = None

    def _putToolsDown(self) -> None:
        self._endPlacement()
        self.ui.editor.setActiveEffect(None)
        self.ui.editor.removeViewObservations()

    def _clear(self) -> None:
        self.workspace.change(Annotations.cleared)
        self.takeBrush()

    def _addTissueClass(self) -> None:
        name = qt.QInputDialog.getText(self.panel.widget, _("Add a tissue class"), _("Name, such as oedema:"))
        if name.strip():
            self.workspace.change(lambda annotations: withTissueClass(annotations, name.strip()))
            self.takeBrush(max(self.workspace.annotations.seeds))
