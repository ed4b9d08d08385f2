"""The options of the Segment Editor effect."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import slicer
from slicer.i18n import tr as _

from ..scene.editing import Editing
from ..scene.jobs import Job
from ..scene.mrml.segments import segmentsOf
from .controls import NODE_CHANGED, fill, tickNodes
from .form import Form
from .install import ensurePackages
from .views import RoiPlacement, jumpTo


class EffectOptions(Form):
    def __init__(self, effect: slicer.qSlicerSegmentEditorAbstractEffect, scene: slicer.vtkMRMLScene) -> None:
        self.editing = editing = Editing(scene, effect.parameterSetNode, effect.saveStateForUndo)
        super().__init__("LesionSelfTrainEffect", scene, editing.preview)
        effect.addOptionsWidget(self.widget)
        self._placement: RoiPlacement | None = None
        ui, on, preview = self.ui, self.on, self.preview
        self._choices = {"lesionId": ui.lesionComboBox, "backgroundId": ui.backgroundComboBox}
        for name, comboBox in self._choices.items():
            on(comboBox, "currentIndexChanged(int)", partial(self._choose, name))
        on(ui.allButton, "toggled(bool)", lambda every: setattr(editing, "scope", "all" if every else "marked"))
        on(ui.roiSelector, NODE_CHANGED, partial(setattr, editing, "roi"))
        on(ui.roiButton, "clicked()", self._placeRoi)
        on(ui.furtherSelector, "checkedNodesChanged()", self._useFurther)
        on(ui.liveCheckBox, "toggled(bool)", partial(setattr, preview, "live"))
        on(ui.thresholdSlider, "valueChanged(double)", partial(setattr, editing, "threshold"))
        on(ui.startButton, "clicked()", self._start)
        on(ui.refineButton, "clicked()", self._refine)
        on(ui.uncertainButton, "clicked()", lambda: jumpTo(preview.leastCertainPosition()))
        on(ui.cancelButton, "clicked()", editing.stop)
        on(ui.acceptButton, "clicked()", editing.apply)

    def activate(self) -> None:
        self.editing.suggestSegments()
        self.widget.show()
        self.refresh()

    def poll(self) -> Job[Any] | None:
        if self._placement and self._placement.isOver():
            self.editing.roi, self._placement = self._placement.end() or self.editing.roi, None
        self.editing.poll()
        return self.editing.job

    def state(self) -> Hashable:
        return self.editing.state(), self._placement

    def tell(self, message: str) -> None:
        self.editing.notice = message

    def reset(self, *event: object) -> None:
        self.editing.reset()
        self.watch(None)
        self._placement = None

    def show(self) -> None:
        ui, editing, preview = self.ui, self.editing, self.preview
        self.watch(editing.segmentation if preview.active else None)
        names = [(key, segment.GetName()) for key, segment in segmentsOf(editing.segmentation).items()]
        for name, comboBox in self._choices.items():
            fill(comboBox, [("", _("None")), *names])
            comboBox.currentIndex = max(0, comboBox.findData(getattr(editing, name)))
        ui.roiSelector.setCurrentNode(editing.roi)
        ui.roiButton.checked = self._placement is not None
        tickNodes(ui.furtherSelector, editing.further)
        ui.thresholdSlider.value = editing.threshold
        ui.startButton.text = _("Search again") if preview.active else _("Initialize")
        self.showStatus(editing.status())
        self.offer(ui.startButton, lambda: editing.prompt().check())
        self.offer(ui.refineButton, editing.checkRefine)
        self.offer(ui.cancelButton, editing.checkRunning)
        self.offer(ui.acceptButton, preview.current)
        self.offer(ui.uncertainButton, preview.result)

    def _choose(self, name: str, index: int) -> None:
        setattr(self.editing, name, self._choices[name].itemData(index))

    def _useFurther(self) -> None:
        self.editing.further = self.ui.furtherSelector.checkedNodes()

    def _placeRoi(self) -> None:
        self._placement = self._placement or RoiPlacement(self.editing.volume)

    def _refine(self) -> None:
        ensurePackages()
        self.editing.refine()

    def _start(self) -> None:
        ensurePackages()
        self.preview.update(afresh=True)
