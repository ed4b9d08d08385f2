"""A control for each of the engine's settings, and the choice of nodes."""

from dataclasses import Field, fields
from functools import partial
from typing import Any

import qt
from slicer.i18n import tr as _

from lesion_self_train import Settings
from lesion_self_train.methods import METHODS

from ...scene.case import Case
from ..controls import NODE_CHANGED
from . import Section


class AdvancedSection(Section):
    def connect(self) -> None:
        ui, on, workspace = self.ui, self.panel.on, self.workspace
        on(ui.roiSelector, NODE_CHANGED, lambda node: workspace.case.useRoi(node))
        on(ui.seedsSelector, NODE_CHANGED, lambda node: workspace.case.useSeeds(node))
        on(ui.lesionsSelector, NODE_CHANGED, lambda node: workspace.case.useLesions(node))
        self.bindOption(ui.liveCheckBox, "toggled(bool)", "live")
        settings = [setting for setting in fields(Settings) if setting.name != "scope"]  # that one is in plain sight
        self._controls = {setting.name: self._addControl(setting) for setting in settings}

    def show(self, case: Case | None) -> None:
        ui, settings = self.ui, self.workspace.options.settings
        ui.roiSelector.setCurrentNode(case and case.roi)
        ui.seedsSelector.setCurrentNode(case and case.seeds)
        ui.lesionsSelector.setCurrentNode(case and case.lesions)
        ui.liveCheckBox.checked = self.workspace.options.live
        self.needCase(ui.roiSelector, ui.seedsSelector, ui.lesionsSelector)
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
            self.panel.on(control, "currentIndexChanged(int)", lambda index: change(control.itemData(index)))
        elif isinstance(setting.default, bool):
            control = qt.QCheckBox()
            self.panel.on(control, "toggled(bool)", change)
        else:
            whole = isinstance(setting.default, int)
            control = qt.QSpinBox() if whole else qt.QDoubleSpinBox()
            control.setRange(*setting.metadata["limits"])
            control.setStepType(control.DefaultStepType if whole else control.AdaptiveDecimalStepType)
            control.keyboardTracking = False
            self.panel.on(control, "valueChanged(int)" if whole else "valueChanged(double)", change)
        control.objectName, control.toolTip = f"{setting.name}Setting", _(setting.metadata["help"])
        self.ui.advancedSection.layout().addRow(_(setting.metadata["label"]) + ":", control)
        return control

    def _change(self, name: str, value: object) -> None:
        self.workspace.options.change(**{name: value})


def _comboBox(setting: Field[Any]) -> qt.QComboBox:
    comboBox = qt.QComboBox()
    for choice in setting.metadata["choices"]:
        comboBox.addItem(str(choice), choice)
        if setting.name == "method":
            comboBox.setItemData(comboBox.count - 1, _(METHODS[choice].summary), qt.Qt.ToolTipRole)
    return comboBox
