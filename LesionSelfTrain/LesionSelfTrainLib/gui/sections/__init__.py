"""The panel's sections."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import qt

from ...scene.case import Case
from ...scene.workspace import Workspace

if TYPE_CHECKING:
    from ..panel import Panel


class Section:
    """Subclasses connect their controls once, and show the chosen case whenever something changes."""

    def __init__(self, panel: Panel, workspace: Workspace) -> None:
        self.panel, self.ui, self.workspace = panel, panel.ui, workspace
        self.connect()

    def connect(self) -> None:
        raise NotImplementedError

    def show(self, case: Case | None) -> None:
        raise NotImplementedError

    def poll(self) -> None:
        """Take up what only this section watches."""

    def state(self) -> Hashable:
        """What it shows besides the workspace."""
        return None

    def needCase(self, *controls: qt.QWidget) -> None:
        for control in controls:
            self.panel.offer(control, lambda: self.workspace.case)

    def bindOption(self, control: qt.QWidget, signal: str, name: str) -> None:
        self.panel.on(control, signal, lambda value: setattr(self.workspace.options, name, value))
