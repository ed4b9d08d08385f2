"""The preview, and the accepted lesions."""

from ...scene import tools
from ...scene.accept import checkRevisable
from ...scene.exam import Exam
from ..install import ensurePackages
from ..views import jumpTo, showChart
from . import Section


class ResultSection(Section):
    def connect(self) -> None:
        ui, on, workspace = self.ui, self.form.on, self.workspace
        ui.lesionTable.verticalHeader().hide()
        on(ui.segmentButton, "clicked()", self._segment)
        on(ui.acceptButton, "clicked()", self._accept)
        on(ui.cancelButton, "clicked()", workspace.cancel)
        on(ui.liveCheckBox, "toggled(bool)", lambda live: setattr(workspace.options, "live", live))
        on(ui.thresholdSlider, "valueChanged(double)", lambda value: setattr(workspace.exam, "threshold", value))
        on(ui.uncertainButton, "clicked()", lambda: jumpTo(workspace.preview.leastCertainPosition()))
        on(ui.lesionTable, "clicked(QModelIndex)", lambda index: self._jumpToRow())
        on(ui.lesionTable, "selectionChanged()", self._jumpToRow)
        on(ui.reviseButton, "clicked()", self._revise)
        on(ui.enhancementButton, "clicked()", lambda: showChart(tools.enhancementChart(workspace)))

    def show(self, exam: Exam | None) -> None:
        ui, offer, workspace = self.ui, self.form.offer, self.workspace
        ui.statusLabel.text = workspace.status()
        ui.liveCheckBox.checked = workspace.options.live
        if exam:
            ui.thresholdSlider.value = exam.threshold
        table = exam and exam.table
        if ui.lesionTable.mrmlTableNode() is not table:
            ui.lesionTable.setMRMLTableNode(table)
        ui.lesionTable.resizeColumnsToContents()
        for control in (ui.lesionTable, ui.reviseButton, ui.enhancementButton):
            control.visible = bool(workspace.rows)
        self.needVolume(ui.thresholdSlider)
        offer(ui.segmentButton, lambda: workspace.inputs().check())
        offer(ui.acceptButton, workspace.preview.current)
        offer(ui.uncertainButton, workspace.preview.current)
        offer(ui.cancelButton, workspace.checkCancel)
        offer(ui.reviseButton, lambda: checkRevisable(workspace.exam, workspace.row(self._row()).segmentId))
        offer(ui.enhancementButton, lambda: tools.enhancementChart(workspace))

    def _segment(self) -> None:
        ensurePackages()
        self.workspace.segment()

    def _accept(self) -> None:
        self.workspace.accept()
        self.ui.editor.undoEnabled = True  # forgets the history, in which the accepted strokes would come back
        self.ui.editor.setCurrentSegmentID(self.workspace.exam.lesionId)

    def _revise(self) -> None:
        ensurePackages()
        self.workspace.revise(self._row())

    def _row(self) -> int:
        return int(self.ui.lesionTable.currentIndex().row())

    def _jumpToRow(self) -> None:
        if 0 <= self._row() < len(self.workspace.rows):
            jumpTo(self.workspace.positionOf(self._row()))
