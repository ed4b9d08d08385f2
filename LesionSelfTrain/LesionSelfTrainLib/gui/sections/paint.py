"""Strokes and the box."""

from collections.abc import Hashable

import qt

from lesion_self_train.image.labels import BACKGROUND, LESION

from ...scene.accept import clearStrokes
from ...scene.exam import Exam
from ...scene.nodes import singleton
from ...scene.options import MODULE_NAME
from ..views import place, showVolume, volumesOnShow
from . import NODE_CHANGED, Section

_SEGMENT_ROWS = 4  # a taller list would push the result out of sight


class PaintSection(Section):
    def connect(self) -> None:
        ui, on = self.ui, self.form.on
        self._attachEditor()
        ui.editor.setMRMLScene(self.form.scene)
        ui.editor.setEffectNameOrder(["Paint", "Erase", "Draw"])
        ui.editor.unorderedEffectsVisible = ui.editor.maskingSectionVisible = False
        ui.editor.findChild("QWidget", "SegmentsTableView").maximumHeight = (
            _SEGMENT_ROWS * ui.lesionButton.sizeHint.height()
        )
        ui.editor.setSizePolicy(qt.QSizePolicy.Preferred, qt.QSizePolicy.Fixed)
        on(ui.lesionButton, "clicked()", lambda: self._paint(LESION))
        on(ui.backgroundButton, "clicked()", lambda: self._paint(BACKGROUND))
        on(ui.clearButton, "clicked()", self._clear)
        on(ui.boxSelector, NODE_CHANGED, lambda box: setattr(self.workspace.exam, "box", box))
        on(ui.placeBoxButton, "clicked()", self._placeBox)

    def show(self, exam: Exam | None) -> None:
        ui, strokes = self.ui, exam and exam.strokes
        self._attachEditor()
        if ui.editor.segmentationNode() is not strokes:
            ui.editor.setSegmentationNode(strokes)
        if exam and strokes and ui.editor.sourceVolumeNode() is not exam.volume:
            ui.editor.setSourceVolumeNode(exam.volume)
        ui.editor.visible = strokes is not None
        ui.lesionButton.checked = exam is not None and self.brush() == exam.lesionId
        ui.backgroundButton.checked = exam is not None and self.brush() == exam.backgroundId
        ui.boxSelector.setCurrentNode(exam and exam.box)
        self.needVolume(ui.lesionButton, ui.backgroundButton, ui.clearButton, ui.boxSelector, ui.placeBoxButton)

    def brush(self) -> Hashable:
        """The ID of the segment that a drag in a view would change."""
        return self.ui.editor.currentSegmentID() if self.ui.editor.activeEffect() else None

    def putBrushDown(self) -> None:
        self.ui.editor.setActiveEffect(None)
        self.ui.editor.removeViewObservations()

    def _attachEditor(self) -> None:
        self.ui.editor.setMRMLSegmentEditorNode(singleton(self.form.scene, "vtkMRMLSegmentEditorNode", MODULE_NAME))

    def _paint(self, label: int) -> None:
        exam = self.workspace.exam
        segmentId = exam.prepareStrokes()[label]
        self._showOwnImage(exam)
        self.form.refresh()
        self.ui.editor.setCurrentSegmentID(segmentId)
        self.ui.editor.setActiveEffectByName("Paint")

    def _clear(self) -> None:
        self.ui.editor.saveStateForUndo()
        clearStrokes(self.workspace.exam)

    def _placeBox(self) -> None:
        self._showOwnImage(self.workspace.exam)
        self.putBrushDown()
        place(self.workspace.exam.newBox())

    @staticmethod
    def _showOwnImage(exam: Exam) -> None:
        """Nobody should draw on one patient while looking at another."""
        exam.setVisible(True)
        onShow = volumesOnShow()
        if not onShow or not all(map(exam.shows, onShow)):
            showVolume(exam.volume, fit=True)
