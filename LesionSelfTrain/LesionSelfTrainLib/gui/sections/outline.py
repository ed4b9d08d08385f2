"""The outline in hand."""

from lesion_self_train import InputError

from ...scene.case import Case
from ..install import ensurePackages
from . import Section


class OutlineSection(Section):
    def connect(self) -> None:
        ui, panel, workspace = self.ui, self.panel, self.workspace
        self._asked = False
        panel.command(ui.acceptButton, self._accept, "K")
        panel.command(ui.searchButton, self._searchAgain)
        panel.command(ui.cancelButton, workspace.cancel)
        panel.on(
            ui.allButton, "toggled(bool)", lambda every: workspace.options.change(scope="all" if every else "marked")
        )
        panel.on(ui.thresholdSlider, "valueChanged(double)", lambda value: setattr(workspace.case, "threshold", value))

    def poll(self) -> None:
        """The first stroke asks for the missing packages. After a refusal, only Search again does."""
        workspace = self.workspace
        if self.panel.entered and workspace.annotations.isInHand and not (workspace.preview.active or self._asked):
            self._asked = True
            try:
                ensurePackages()
                workspace.preview.update()
            except InputError as error:
                workspace.notice = str(error)

    def show(self, case: Case | None) -> None:
        ui, offer, workspace = self.ui, self.panel.offer, self.workspace
        (ui.allButton if workspace.options.settings.scope == "all" else ui.markedButton).checked = True
        ui.thresholdSlider.value = workspace.annotations.threshold
        offer(ui.thresholdSlider, workspace.checkThreshold)
        offer(ui.searchButton, lambda: workspace.prompt().check())
        offer(ui.acceptButton, lambda: workspace.case and workspace.preview.current())

    def _accept(self) -> None:
        self.workspace.accept()
        self.panel.paint.takeBrush()

    def _searchAgain(self) -> None:
        ensurePackages()
        self.workspace.searchAgain()
