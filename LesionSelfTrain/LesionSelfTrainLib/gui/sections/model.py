"""Train a model, and segment with one."""

from pathlib import Path

import qt
from slicer.i18n import tr as _

from ...scene.case import Case
from ...scene.training import checkSearch, checkTraining, searchWithModel, train
from ..install import ensurePackages
from . import Section


class ModelSection(Section):
    def connect(self) -> None:
        ui, on = self.ui, self.panel.on
        on(ui.unlabelledSelector, "checkedNodesChanged()", lambda: None)
        on(ui.trainButton, "clicked()", self._train)
        on(ui.modelSearchButton, "clicked()", self._search)
        self.bindOption(ui.modelPathEdit, "currentPathChanged(QString)", "modelPath")
        self.bindOption(ui.useModelCheckBox, "toggled(bool)", "useModel")

    def show(self, case: Case | None) -> None:
        ui, options = self.ui, self.workspace.options
        if ui.modelPathEdit.currentPath != options.modelPath:
            ui.modelPathEdit.currentPath = options.modelPath
        ui.useModelCheckBox.checked = options.useModel
        self.panel.offer(ui.trainButton, lambda: checkTraining(self.workspace, ui.unlabelledSelector.checkedNodes()))
        self.panel.offer(ui.modelSearchButton, lambda: checkSearch(self.workspace))

    def _search(self) -> None:
        ensurePackages()
        searchWithModel(self.workspace)

    def _train(self) -> None:
        ensurePackages()
        suggested = self.workspace.options.modelPath or "lesion-model.json"
        path = qt.QFileDialog.getSaveFileName(self.panel.widget, _("Save the model"), suggested, _("Models (*.json)"))
        if path:
            train(self.workspace, self.ui.unlabelledSelector.checkedNodes(), Path(path))
