"""Start from earlier work: another tool's mask, or an earlier exam."""

import slicer
from slicer.i18n import tr as _

from lesion_self_train import InputError

from ...scene.case import Case
from ...scene.followup import earlierCase, followUp
from ...scene.masks import addMasks, checkMasks
from ..controls import NODE_CHANGED
from ..install import ensurePackages
from ..views import showTable
from . import Section


class EarlierSection(Section):
    def connect(self) -> None:
        ui, panel = self.ui, self.panel
        self._case: Case | None = None  # the one that the selectors were set for
        for selector in (ui.maskSelector, ui.earlierSelector):
            panel.on(selector, NODE_CHANGED, lambda node: None)
        panel.command(ui.addMasksButton, self._addMasks)
        panel.command(ui.followUpButton, self._followUp)
        panel.command(ui.changesButton, lambda: showTable(self._changes()))

    def show(self, case: Case | None) -> None:
        ui, offer, workspace = self.ui, self.panel.offer, self.workspace
        if case != self._case:
            self._case = case
            ui.maskSelector.setCurrentNode(None)
            ui.earlierSelector.setCurrentNode(case and case.earlier)
        ui.followUpButton.text = _("Pair the lesions") if workspace.annotations.lesions else _("Carry lesions over")
        offer(ui.addMasksButton, lambda: checkMasks(workspace, ui.maskSelector.currentNode()))
        offer(ui.followUpButton, lambda: earlierCase(workspace, ui.earlierSelector.currentNode()))
        offer(ui.changesButton, self._changes)

    def _addMasks(self) -> None:
        node = self.ui.maskSelector.currentNode()
        self.panel.review.select(addMasks(self.workspace, node))
        if node.IsA("vtkMRMLLabelMapVolumeNode"):
            slicer.util.setSliceViewerLayers(label=None)

    def _followUp(self) -> None:
        ensurePackages()
        followUp(self.workspace, self.ui.earlierSelector.currentNode())

    def _changes(self) -> slicer.vtkMRMLTableNode:
        if self.workspace.case.changes is None:
            raise InputError(_("There are no changes yet; follow up an earlier exam first."))
        return self.workspace.case.changes
