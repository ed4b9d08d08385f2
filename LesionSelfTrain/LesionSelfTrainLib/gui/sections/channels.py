"""Further volumes and the DCE series."""

import qt

from ...scene import tools
from ...scene.exam import Exam
from ...scene.series import phaseTimes
from ..views import showVolume
from . import NODE_CHANGED, Section


class ChannelsSection(Section):
    def connect(self) -> None:
        ui, on, workspace = self.ui, self.form.on, self.workspace
        on(ui.furtherSelector, "checkedNodesChanged()", self._useFurther)
        on(ui.seriesSelector, NODE_CHANGED, lambda series: workspace.exam.useSeries(series))
        on(ui.phasesComboBox, "checkedIndexesChanged()", self._usePhases)
        on(ui.motionCheckBox, "toggled(bool)", lambda correct: setattr(workspace.exam, "correctMotion", correct))
        on(ui.subtractionButton, "clicked()", lambda: tools.subtract(workspace, showVolume))

    def show(self, exam: Exam | None) -> None:
        ui, further = self.ui, exam.further if exam else ()
        for node in map(ui.furtherSelector.nodeFromIndex, range(ui.furtherSelector.nodeCount())):
            ui.furtherSelector.setCheckState(node, _checkState(node in further))
        ui.seriesSelector.setCurrentNode(exam and exam.series)
        ui.motionCheckBox.checked = exam is not None and exam.correctMotion
        self._showPhases(exam)
        self.needVolume(ui.furtherSelector, ui.seriesSelector, ui.motionCheckBox)
        for control in (ui.phasesComboBox, ui.subtractionButton):
            self.form.offer(control, lambda: tools.checkSeries(self.workspace))

    def _showPhases(self, exam: Exam | None) -> None:
        comboBox, (labels, unit) = self.ui.phasesComboBox, phaseTimes(exam and exam.series)
        titles = [f"{label} {unit}".strip() for label in labels]
        if titles != [comboBox.itemText(index) for index in range(comboBox.count)]:
            comboBox.clear()
            comboBox.addItems(titles)
        for index in range(comboBox.count):
            chosen = exam is not None and index in exam.phases
            comboBox.setCheckState(comboBox.model().index(index, 0), _checkState(chosen))

    def _useFurther(self) -> None:
        self.workspace.exam.further = tuple(self.ui.furtherSelector.checkedNodes())

    def _usePhases(self) -> None:
        self.workspace.exam.chosenPhases = sorted(index.row() for index in self.ui.phasesComboBox.checkedIndexes())


def _checkState(checked: bool) -> qt.Qt.CheckState:
    return qt.Qt.Checked if checked else qt.Qt.Unchecked
