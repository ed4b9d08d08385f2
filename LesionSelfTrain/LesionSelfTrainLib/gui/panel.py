"""The module's panel."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from ..scene.jobs import Job
from ..scene.workspace import Workspace
from .form import Form
from .sections.advanced import AdvancedSection
from .sections.compare import CompareSection
from .sections.earlier import EarlierSection
from .sections.images import ImagesSection
from .sections.inspect import InspectSection
from .sections.model import ModelSection
from .sections.outline import OutlineSection
from .sections.paint import PaintSection
from .sections.patient import PatientSection
from .sections.review import ReviewSection


class Panel(Form):
    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self.workspace = workspace = Workspace(scene)
        super().__init__("LesionSelfTrain", scene, workspace.preview)
        self.entered = False
        self.paint, self.review = PaintSection(self, workspace), ReviewSection(self, workspace)
        self.patient = PatientSection(self, workspace)
        collapsed = ImagesSection, EarlierSection, InspectSection, CompareSection, ModelSection, AdvancedSection
        others = [kind(self, workspace) for kind in (OutlineSection, *collapsed)]
        self._sections = [self.patient, self.paint, self.review, *others]
        for section in self.widget.findChildren("ctkCollapsibleButton"):
            self.on(section, "contentsCollapsed(bool)", partial(_reveal, section))

    def command(self, button: qt.QAbstractButton, action: Callable[[], object], *keys: str) -> None:
        """Run `action` on a click or a key. A key works even while the button is disabled, and then says why not."""
        self.on(button, "clicked()", action)
        for key in keys:
            self.onKey(key, action)
        if keys:
            button.toolTip += " " + _("Key: {key}").format(key=keys[0])

    def onKey(self, key: str, action: Callable[[], object]) -> None:
        self.on(qt.QShortcut(qt.QKeySequence(key), self.widget), "activated()", action)  # only while the panel shows

    def enter(self) -> None:
        self.entered = True
        self.respond(self.patient.enter)

    def exit(self) -> None:
        self.entered = False
        self.paint.exit()

    def cleanup(self) -> None:
        self.exit()
        self.patient.close()
        super().cleanup()
        self.ui.editor.delete()  # after Reload it would fight its successor for the editor's node

    def poll(self) -> Job[Any] | None:
        self.workspace.poll()
        for section in self._sections:
            section.poll()
        return self.patient.job or self.workspace.job

    def state(self) -> Hashable:
        return self.workspace.state(), *(section.state() for section in self._sections)

    def tell(self, message: str) -> None:
        self.workspace.notice = message

    def show(self) -> None:
        case = self.workspace.chosen
        self.watch(case and case.seeds)
        self.showStatus(self.workspace.status())
        for section in self._sections:
            section.show(case)

    def reset(self, *event: object) -> None:
        self.workspace.reset()
        self.watch(None)
        self.paint.exit()


def _reveal(section: qt.QWidget, collapsed: bool) -> None:
    """A section opens below the fold, so scroll to it once it has its size."""
    area = section
    while area and not area.inherits("QScrollArea"):
        area = area.parentWidget()
    if area and not collapsed:
        qt.QTimer.singleShot(50, lambda: area.ensureWidgetVisible(section, 0, 0))
