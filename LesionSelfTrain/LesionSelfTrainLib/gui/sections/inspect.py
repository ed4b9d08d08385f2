"""All measurements, the kinetics, and what lies behind an outline."""

import slicer
from slicer.i18n import tr as _

from lesion_self_train import InputError
from lesion_self_train.features.names import TEXTURE_FEATURES

from ...scene import maps
from ...scene.case import Case
from ..install import ensurePackages
from ..views import jumpTo, showChart, showTable, showVolume
from . import Section


class InspectSection(Section):
    def connect(self) -> None:
        ui, panel, workspace = self.ui, self.panel, self.workspace
        for name in TEXTURE_FEATURES:
            ui.textureComboBox.addItem(name.replace("_", " ").capitalize(), name)
        panel.command(ui.tableButton, lambda: showTable(self._table()))
        panel.command(ui.enhancementButton, lambda: showChart(maps.enhancementChart(workspace)))
        panel.command(ui.roundsButton, lambda: showChart(maps.plotRounds(workspace)))
        panel.command(ui.uncertainButton, lambda: jumpTo(workspace.preview.leastCertainPosition()), "U")
        panel.command(ui.textureButton, self._mapTexture)
        panel.on(ui.probabilityCheckBox, "toggled(bool)", lambda show: panel.display(withProbability=show))
        panel.on(ui.featuresCheckBox, "toggled(bool)", self._useFeatures)
        self.bindOption(ui.binWidthSpinBox, "valueChanged(double)", "binWidth")
        self.bindOption(ui.kineticsCheckBox, "toggled(bool)", "kineticsMap")

    def show(self, case: Case | None) -> None:
        ui, offer, workspace, options = self.ui, self.panel.offer, self.workspace, self.workspace.options
        ui.featuresCheckBox.checked, ui.kineticsCheckBox.checked = options.withFeatures, options.kineticsMap
        if ui.binWidthSpinBox.value != options.binWidth:
            ui.binWidthSpinBox.value = options.binWidth
        offer(ui.tableButton, self._table)
        offer(ui.enhancementButton, lambda: maps.enhancementChart(workspace))
        offer(ui.kineticsCheckBox, lambda: maps.checkPhases(workspace))
        offer(ui.roundsButton, lambda: maps.checkRounds(workspace))
        offer(ui.uncertainButton, workspace.preview.result)
        self.needCase(ui.textureButton)

    def _table(self) -> slicer.vtkMRMLTableNode:
        if self.workspace.case.table is None:
            raise InputError(_("There is no lesion yet; accept one first."))
        return self.workspace.case.table

    def _useFeatures(self, use: bool) -> None:
        if use:
            ensurePackages()
        self.workspace.options.withFeatures = use

    def _mapTexture(self) -> None:
        ensurePackages()
        maps.mapTexture(self.workspace, self.ui.textureComboBox.currentData, showVolume)
