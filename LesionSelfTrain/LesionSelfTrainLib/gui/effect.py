"""The options of the Segment Editor effect."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from ..scene.editing import Editing
from ..scene.jobs import Job
from ..scene.segments import segmentsOf
from .form import Form, scopeTitles
from .install import ensurePackages
from .views import jumpTo


class EffectOptions(Form):
    def __init__(self, effect: slicer.qSlicerSegmentEditorAbstractEffect, scene: slicer.vtkMRMLScene) -> None:
        self.editing = editing = Editing(scene, effect.parameterSetNode)
        super().__init__("LesionSelfTrainEffect", scene, editing.preview)
        effect.addOptionsWidget(self.widget)
        self._notice = ""
        ui, preview = self.ui, self.preview
        _fill(ui.scopeComboBox, scopeTitles())
        self._choices = {
            "lesionId": ui.lesionComboBox,
            "backgroundId": ui.backgroundComboBox,
            "scope": ui.scopeComboBox,
        }
        for name, comboBox in self._choices.items():
            self.on(comboBox, "currentIndexChanged(int)", partial(self._choose, name))
        self.on(ui.boxSelector, "currentNodeChanged(vtkMRMLNode*)", partial(setattr, editing, "box"))
        self.on(ui.liveCheckBox, "toggled(bool)", partial(setattr, preview, "live"))
        self.on(ui.thresholdSlider, "valueChanged(double)", partial(setattr, preview, "threshold"))
        self.on(ui.segmentButton, "clicked()", self._initialize)
        self.on(ui.uncertainButton, "clicked()", lambda: jumpTo(preview.leastCertainPosition()))
        self.on(ui.cancelButton, "clicked()", preview.stop)
        self.on(ui.acceptButton, "clicked()", lambda: editing.apply(effect.saveStateForUndo))

    def activate(self) -> None:
        self.editing.suggestSegments()
        self.widget.show()
        self.refresh()

    def poll(self) -> Job[Any] | None:
        self.editing.poll()
        return self.preview.job

    def state(self) -> Hashable:
        return self.editing.state(), self._notice

    def tell(self, message: str) -> None:
        self._notice = message

    def reset(self, *event: object) -> None:
        self.editing.reset()
        self.watch(None)

    def show(self) -> None:
        ui, editing, preview = self.ui, self.editing, self.preview
        self.watch(editing.segmentation if preview.active else None)
        names = {key: segment.GetName() for key, segment in segmentsOf(editing.segmentation).items()}
        for comboBox in (ui.lesionComboBox, ui.backgroundComboBox):
            _fill(comboBox, {"": _("None"), **names})
        for name, comboBox in self._choices.items():
            comboBox.currentIndex = max(0, comboBox.findData(getattr(editing, name)))
        ui.boxSelector.setCurrentNode(editing.box)
        ui.thresholdSlider.value = preview.threshold
        ui.segmentButton.text = _("Update") if preview.active else _("Initialize")
        ui.statusLabel.text = self._notice or preview.status()
        self.offer(ui.segmentButton, lambda: editing.inputs().check())
        self.offer(ui.cancelButton, preview.checkActive)
        self.offer(ui.acceptButton, preview.current)
        self.offer(ui.uncertainButton, preview.current)

    def _choose(self, name: str, index: int) -> None:
        setattr(self.editing, name, self._choices[name].itemData(index))

    def _initialize(self) -> None:
        ensurePackages()
        self.preview.start()


def _fill(comboBox: qt.QComboBox, items: dict[str, str]) -> None:
    if [(comboBox.itemData(index), comboBox.itemText(index)) for index in range(comboBox.count)] != list(items.items()):
        comboBox.clear()
        for key, text in items.items():
            comboBox.addItem(text, key)
