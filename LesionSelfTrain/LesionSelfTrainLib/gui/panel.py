"""The module's panel."""

from collections.abc import Hashable
from typing import Any

import qt
import slicer

from ..scene.jobs import Job
from ..scene.workspace import Workspace
from .form import Form
from .sections.advanced import AdvancedSection
from .sections.channels import ChannelsSection
from .sections.compare import CompareSection
from .sections.model import ModelSection
from .sections.paint import PaintSection
from .sections.result import ResultSection
from .sections.why import WhySection
from .views import showVolume, volumesOnShow


class Panel(Form):
    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self.workspace = Workspace(scene)
        super().__init__("LesionSelfTrain", scene, self.workspace.preview)
        self._entered = False
        self._paint = PaintSection(self, self.workspace)
        kinds = ResultSection, ChannelsSection, WhySection, ModelSection, CompareSection, AdvancedSection
        self._sections = [self._paint, *(kind(self, self.workspace) for kind in kinds)]
        self.on(self.ui.volumeSelector, "currentNodeChanged(vtkMRMLNode*)", self._choose)
        for key, button in {
            "L": self.ui.lesionButton,
            "B": self.ui.backgroundButton,
            "A": self.ui.acceptButton,
        }.items():
            shortcut = qt.QShortcut(qt.QKeySequence(key), self.widget)  # active only while the panel is in view
            shortcut.connect("activated()", button, "click()")

    def enter(self) -> None:
        self._entered = True
        self.ui.editor.installKeyboardShortcuts()
        self.refresh()

    def exit(self) -> None:
        self._entered = False
        self._paint.putBrushDown()
        self.ui.editor.uninstallKeyboardShortcuts()

    def cleanup(self) -> None:
        self.exit()
        super().cleanup()
        self.ui.editor.delete()  # after Reload it would fight its successor for the editor's node

    def poll(self) -> Job[Any] | None:
        if self._entered and self.workspace.chosen is None and (first := self.ui.volumeSelector.currentNode()):
            self.workspace.suggest([*volumesOnShow(), first])
        self.workspace.poll()
        return self.workspace.job

    def state(self) -> Hashable:
        return self.workspace.state(), self._paint.brush(), self.ui.editor.segmentationNodeID()

    def tell(self, message: str) -> None:
        self.workspace.notice = message

    def show(self) -> None:
        exam = self.workspace.chosen
        self.watch(exam and exam.strokes)
        if exam:
            self.ui.volumeSelector.setCurrentNode(exam.volume)
        for section in self._sections:
            section.show(exam)

    def _choose(self, volume: slicer.vtkMRMLVolumeNode | None) -> None:
        if volume and volume.GetImageData() and self._entered:
            self.workspace.choose(volume)
            showVolume(volume, fit=True)

    def reset(self, *event: object) -> None:
        self.workspace.reset()
        self.watch(None)
        self._paint.putBrushDown()
        self.ui.editor.setSegmentationNode(None)
