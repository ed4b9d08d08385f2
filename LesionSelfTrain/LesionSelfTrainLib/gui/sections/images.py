"""Further volumes and the phases of a DCE scan."""

from ...scene import maps
from ...scene.case import Case
from ..controls import NODE_CHANGED, checkState, fill, tickNodes
from ..views import showVolume
from . import Section


class ImagesSection(Section):
    def connect(self) -> None:
        ui, on, workspace = self.ui, self.panel.on, self.workspace
        on(ui.furtherSelector, "checkedNodesChanged()", self._useFurther)
        on(ui.seriesSelector, NODE_CHANGED, lambda series: workspace.case.useSeries(series))
        on(ui.phaseVolumesSelector, "checkedNodesChanged()", self._usePhaseVolumes)
        on(ui.phasesComboBox, "checkedIndexesChanged()", self._usePhases)
        on(ui.motionCheckBox, "toggled(bool)", lambda correct: setattr(workspace.case, "correctMotion", correct))
        on(ui.subtractionButton, "clicked()", lambda: maps.subtract(workspace, showVolume))

    def show(self, case: Case | None) -> None:
        ui, comboBox, images = self.ui, self.ui.phasesComboBox, case and case.images()
        tickNodes(ui.furtherSelector, images.further if images else ())
        tickNodes(ui.phaseVolumesSelector, images.phaseVolumes if images else ())
        ui.seriesSelector.setCurrentNode(images and images.series)
        ui.motionCheckBox.checked = images is not None and images.correctMotion
        fill(comboBox, [("", title) for title in images.phaseTitles()] if images else [])
        inUse = images.phasesInUse() if images else []
        for index in range(comboBox.count):
            comboBox.setCheckState(comboBox.model().index(index, 0), checkState(index in inUse))
        self.needCase(ui.furtherSelector, ui.seriesSelector, ui.phaseVolumesSelector, comboBox, ui.motionCheckBox)
        self.panel.offer(ui.subtractionButton, lambda: maps.checkPhases(self.workspace))

    def _useFurther(self) -> None:
        self.workspace.case.further = tuple(self.ui.furtherSelector.checkedNodes())

    def _usePhaseVolumes(self) -> None:
        self.workspace.case.usePhaseVolumes(self.ui.phaseVolumesSelector.checkedNodes())

    def _usePhases(self) -> None:
        self.workspace.case.chosenPhases = sorted(index.row() for index in self.ui.phasesComboBox.checkedIndexes())
