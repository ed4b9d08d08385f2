"""Train a model, and segment with one."""

from pathlib import Path

import qt
from slicer.i18n import tr as _

from ...scene import tools
from ...scene.exam import Exam
from ..install import ensurePackages
from . import Section


class ModelSection(Section):
    def connect(self) -> None:
        ui, on, workspace = self.ui, self.form.on, self.workspace
        on(ui.unlabelledSelector, "checkedNodesChanged()", lambda: None)
        on(ui.trainButton, "clicked()", self._train)
        on(ui.modelPathEdit, "currentPathChanged(QString)", lambda path: setattr(workspace.options, "modelPath", path))
        on(ui.useModelCheckBox, "toggled(bool)", lambda use: setattr(workspace.options, "useModel", use))

    def show(self, exam: Exam | None) -> None:
        ui, options = self.ui, self.workspace.options
        if ui.modelPathEdit.currentPath != options.modelPath:
            ui.modelPathEdit.currentPath = options.modelPath
        ui.useModelCheckBox.checked = options.useModel
        self.form.offer(
            ui.trainButton, lambda: tools.checkTraining(self.workspace, ui.unlabelledSelector.checkedNodes())
        )

    def _train(self) -> None:
        ensurePackages()
        suggested = self.workspace.options.modelPath or "lesion-model.json"
        path = qt.QFileDialog.getSaveFileName(self.form.widget, _("Save the model"), suggested, _("Models (*.json)"))
        if path:
            tools.train(self.workspace, self.ui.unlabelledSelector.checkedNodes(), Path(path))
