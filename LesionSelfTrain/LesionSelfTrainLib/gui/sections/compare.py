"""The comparison with a reference segment."""

from ...scene.case import Case
from ...scene.comparison import checkComparison, compare, overlayOf
from ..install import ensurePackages
from . import Section


class CompareSection(Section):
    def connect(self) -> None:
        ui, on = self.ui, self.panel.on
        ui.scoreTable.verticalHeader().hide()
        on(ui.referenceSelector, "currentSegmentChanged(QString)", lambda segmentId: None)
        on(ui.compareButton, "clicked()", self._compare)
        on(ui.overlayCheckBox, "toggled(bool)", lambda show: overlayOf(self.workspace.case).SetDisplayVisibility(show))

    def show(self, case: Case | None) -> None:
        ui, scores = self.ui, case and case.scores
        if ui.scoreTable.mrmlTableNode() is not scores:
            ui.scoreTable.setMRMLTableNode(scores)
        ui.scoreTable.resizeColumnsToContents()
        ui.scoreTable.visible = scores is not None
        ui.overlayCheckBox.checked = bool(case and case.comparison and case.comparison.GetDisplayVisibility())
        self.panel.offer(ui.overlayCheckBox, lambda: overlayOf(self.workspace.case))
        self.panel.offer(ui.compareButton, lambda: checkComparison(self.workspace, self._reference()[1]))

    def _reference(self) -> tuple[object, str]:
        return self.ui.referenceSelector.currentNode(), self.ui.referenceSelector.currentSegmentID()

    def _compare(self) -> None:
        ensurePackages()
        compare(self.workspace, *self._reference())
