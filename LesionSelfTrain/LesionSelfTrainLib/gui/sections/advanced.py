"""A control for each of the engine's settings, and the choice of segmentations."""

from dataclasses import Field, fields
from functools import partial
from typing import Any

import qt
from slicer.i18n import tr as _

from lesion_self_train import Settings
from lesion_self_train.methods import METHODS, Needs

from ...scene.exam import Exam
from ..form import scopeTitles
from . import NODE_CHANGED, Section


class AdvancedSection(Section):
    def connect(self) -> None:
        ui, on, workspace = self.ui, self.form.on, self.workspace
        on(ui.strokesSelector, NODE_CHANGED, lambda node: workspace.exam.useStrokes(node))
        on(ui.lesionsSelector, NODE_CHANGED, lambda node: workspace.exam.useLesions(node))
        self._controls = {setting.name: self._addControl(setting) for setting in fields(Settings)}

    def show(self, exam: Exam | None) -> None:
        self.ui.strokesSelector.setCurrentNode(exam and exam.strokes)
        self.ui.lesionsSelector.setCurrentNode(exam and exam.lesions)
        self.needVolume(self.ui.strokesSelector, self.ui.lesionsSelector)
        settings = self.workspace.options.settings
        for name, control in self._controls.items():
            value = getattr(settings, name)
            if isinstance(control, qt.QComboBox):
                control.currentIndex = control.findData(value)
            elif isinstance(control, qt.QCheckBox):
                control.checked = value
            elif control.value != value:
                control.value = value

    def _addControl(self, setting: Field[Any]) -> qt.QWidget:
        change = partial(self._change, setting.name)
        if "choices" in setting.metadata:
            control = _comboBox(setting)
            self.form.on(control, "currentIndexChanged(int)", lambda index: change(control.itemData(index)))
        elif isinstance(setting.default, bool):
            control = qt.QCheckBox()
            self.form.on(control, "toggled(bool)", change)
        else:
            whole = isinstance(setting.default, int)
            control = qt.QSpinBox() if whole else qt.QDoubleSpinBox()
            control.setRange(*setting.metadata["limits"])
            control.setStepType(control.DefaultStepType if whole else control.AdaptiveDecimalStepType)
            control.keyboardTracking = False
            self.form.on(control, "valueChanged(int)" if whole else "valueChanged(double)", change)
        control.objectName, control.toolTip = f"{setting.name}Setting", _(setting.metadata["help"])
        section = self.ui.channelsSection if setting.name == "scope" else self.ui.advancedSection
        section.layout().addRow(_(setting.metadata["label"]) + ":", control)
        return control

    def _change(self, name: str, value: object) -> None:
        self.workspace.options.change(**{name: value})


def _comboBox(setting: Field[Any]) -> qt.QComboBox:
    """The panel offers the methods that run from strokes or a box."""
    comboBox, titles = qt.QComboBox(), scopeTitles() if setting.name == "scope" else {}
    for choice in setting.metadata["choices"]:
        method = METHODS[choice] if setting.name == "method" else None
        if method is None or method.needs is not Needs.CASES:
            comboBox.addItem(titles.get(choice, str(choice)), choice)
            comboBox.setItemData(comboBox.count - 1, method.summary if method else "", qt.Qt.ToolTipRole)
    return comboBox
