"""The comparison with a reference segment."""

from ...scene import tools
from ...scene.comparison import overlayOf
from ...scene.exam import Exam
from ..install import ensurePackages
from . import Section


class CompareSection(Section):
    def connect(self) -> None:
        ui, on = self.ui, self.form.on
        ui.scoreTable.verticalHeader().hide()
        on(ui.referenceSelector, "currentSegmentChanged(QString)", lambda segmentId: None)
        on(ui.compareButton, "clicked()", self._compare)
        on(ui.overlayCheckBox, "toggled(bool)", lambda show: overlayOf(self.workspace.exam).SetDisplayVisibility(show))

    def show(self, exam: Exam | None) -> None:
        ui, scores = self.ui, exam and exam.scores
        if ui.scoreTable.mrmlTableNode() is not scores:
            ui.scoreTable.setMRMLTableNode(scores)
        ui.scoreTable.resizeColumnsToContents()
        ui.scoreTable.visible = scores is not None
        ui.overlayCheckBox.checked = bool(exam and exam.comparison and exam.comparison.GetDisplayVisibility())
        self.form.offer(ui.overlayCheckBox, lambda: overlayOf(self.workspace.exam))
        self.form.offer(ui.compareButton, lambda: tools.checkComparison(self.workspace, self._reference()[1]))

    def _reference(self) -> tuple[object, str]:
        return self.ui.referenceSelector.currentNode(), self.ui.referenceSelector.currentSegmentID()

    def _compare(self) -> None:
        ensurePackages()
        tools.compare(self.workspace, *self._reference())
