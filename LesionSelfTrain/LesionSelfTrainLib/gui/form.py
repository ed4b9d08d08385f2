"""What the panel and the effect have in common: a .ui file whose controls follow a polled state."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from lesion_self_train import InputError

from ..scene.jobs import Job, messageOf, yieldToWorker
from ..scene.preview import Preview
from . import RESOURCES

_IDLE_MS = 100
_WORKER_SECONDS = 0.03  # between turns of the event loop, during which the worker cannot run Python
_QUICK_SECONDS = 0.08


def scopeTitles() -> dict[str, str]:
    return {"marked": _("Marked lesions"), "all": _("All like them")}


class Form(slicer.util.VTKObservationMixin):
    """Subclasses give the state: `poll`, `state`, `show`, `tell` and `reset`."""

    def __init__(self, name: str, scene: slicer.vtkMRMLScene, preview: Preview) -> None:
        super().__init__()
        self.scene, self.preview = scene, preview
        self.widget = slicer.util.loadUI(str(RESOURCES / "UI" / f"{name}.ui"))
        self.ui = slicer.util.childWidgetVariables(self.widget)
        self.widget.setMRMLScene(scene)
        for control in (self.ui.statusLabel, self.ui.progressBar):  # they take turns, and nothing should jump
            control.minimumHeight = 2 * control.fontMetrics().lineSpacing()
        self._watcher = slicer.util.VTKObservationMixin()
        self._muted = 0  # while the controls change by anything but the user's hand
        self._shown: Hashable = None
        self._toolTips: dict[str, str] = {}
        self._connections: list[tuple[qt.QObject, str, Callable[..., None]]] = []
        self.timer = qt.QTimer(self.widget)
        self._connect(self.timer, "timeout()", self._tick)
        # When its node is deleted a selector jumps to another one, which may be another patient's.
        self.addObserver(scene, scene.NodeAboutToBeRemovedEvent, self._beforeRemoval, priority=100.0)
        self.addObserver(scene, scene.NodeRemovedEvent, self._afterRemoval, priority=-100.0)
        self.addObserver(scene, scene.StartCloseEvent, self.reset)
        self.on(self.ui.show3DButton, "toggled(bool)", lambda on: self.display(in3D=on))

    def poll(self) -> Job[Any] | None:
        """Take up what has changed in the scene, and give the job to show."""
        raise NotImplementedError

    def state(self) -> Hashable:
        """Changes whenever `show` would show something else."""
        raise NotImplementedError

    def show(self) -> None:
        raise NotImplementedError

    def tell(self, message: str) -> None:
        raise NotImplementedError

    def reset(self, *event: object) -> None:
        """Let go of every job, cache and node."""
        raise NotImplementedError

    def on(self, sender: qt.QObject, signal: str, action: Callable[..., object]) -> None:
        """Run `action` when the user causes the signal. What goes wrong appears in the form."""

        def respond(*arguments: Any) -> None:
            if self._muted or self.scene.IsBatchProcessing():
                return
            self.tell("")
            try:
                action(*arguments)
            except Exception as error:
                self.tell(messageOf(error))
            self.refresh()

        self._connect(sender, signal, respond)

    def offer(self, control: qt.QWidget, check: Callable[[], object]) -> None:
        """Enable the control, unless `check` raises an `InputError`: then that is its tooltip."""
        toolTip, enabled = self._toolTips.setdefault(control.objectName, control.toolTip), True
        try:
            check()
        except InputError as error:
            toolTip, enabled = f"<p>{escape(str(error), quote=False)}</p>", False
        control.toolTip, control.enabled = toolTip, enabled

    def watch(self, strokes: slicer.vtkMRMLSegmentationNode | None) -> None:
        """Poll as soon as a stroke is drawn, rather than at the next idle tick."""
        self._watcher.removeObservers()
        if strokes:
            self._watcher.addObserver(strokes, slicer.vtkSegmentation.SourceRepresentationModified, self._wake)

    def display(self, **options: bool) -> None:
        vars(self.preview.overlay).update(options)
        self.preview.redraw()

    def refresh(self) -> None:
        self._shown = None
        self._update()
        self._wake()

    def cleanup(self) -> None:
        self.timer.stop()
        self.reset()
        self.removeObservers()
        while self._connections:
            sender, signal, slot = self._connections.pop()
            sender.disconnect(signal, slot)

    def _connect(self, sender: qt.QObject, signal: str, slot: Callable[..., None]) -> None:
        sender.connect(signal, slot)
        self._connections.append((sender, signal, slot))

    def _wake(self, *event: object) -> None:
        self.timer.start(0)

    def _tick(self) -> None:
        working = yieldToWorker(_WORKER_SECONDS)
        job = self._update()
        if working or job:
            self.timer.start(0)
        elif self.widget.visible or self.preview.active:
            self.timer.start(_IDLE_MS)
        else:
            self.timer.stop()

    def _update(self) -> Job[Any] | None:
        if self._muted or self.scene.IsBatchProcessing():
            return None
        with self.muted():
            job = self.poll()
            # Drawing a progress bar would hold up a quick job for longer than the job itself takes.
            if job and job.endsWithin(_QUICK_SECONDS):
                job = self.poll()
            if self.state() != self._shown:
                try:
                    self.show()
                finally:  # a fault is logged once, not at every tick
                    self._shown = self.state()
        self.ui.statusLabel.visible, self.ui.progressBar.visible = job is None, job is not None
        if job:
            self.ui.progressBar.value, self.ui.progressBar.format = round(100 * job.fraction), job.step
        return job

    @contextmanager
    def muted(self) -> Iterator[None]:
        self._muted += 1
        try:
            yield
        finally:
            self._muted -= 1

    def _beforeRemoval(self, *event: object) -> None:
        self._muted += 1

    def _afterRemoval(self, *event: object) -> None:
        self._muted -= 1
