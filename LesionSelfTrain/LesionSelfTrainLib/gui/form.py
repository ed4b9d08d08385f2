"""What the panel and the effect have in common: a .ui file whose controls follow a polled state."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import qt
import slicer

from lesion_self_train import InputError

from ..scene.jobs import Job, messageOf, yieldToWorkers
from ..scene.preview import Preview
from . import RESOURCES

_IDLE_MS = 100
_AWAITED_SECONDS = 0.03  # between turns of the event loop, during which a worker cannot run Python
_UNSEEN_SECONDS = 0.008  # the same for work that nobody waits for, so that painting stays smooth
_QUICK_SECONDS = 0.08


class Form(slicer.util.VTKObservationMixin):
    """Subclasses give the state: `poll`, `state`, `show`, `tell` and `reset`."""

    def __init__(self, name: str, scene: slicer.vtkMRMLScene, preview: Preview) -> None:
        super().__init__()
        self.scene, self.preview = scene, preview
        self.widget = slicer.util.loadUI(str(RESOURCES / "UI" / f"{name}.ui"))
        self.ui = slicer.util.childWidgetVariables(self.widget)
        self.widget.setMRMLScene(scene)
        self.ui.statusStack.setFixedHeight(2 * self.widget.fontMetrics().lineSpacing() + 2)  # so that nothing jumps
        self._watcher = slicer.util.VTKObservationMixin()
        self._muted = 0  # while the controls change by anything but the user's hand
        self._shown: Hashable = None
        self._awaited: Job[Any] | None = None
        self._toolTips: dict[str, str] = {}
        self._connections: list[tuple[qt.QObject, str, Callable[..., None]]] = []
        self.timer = qt.QTimer(self.widget)
        self._connect(self.timer, "timeout()", self._tick)
        # When nodes go or a scene is opened, a selector jumps to another node, which may be another patient's.
        spans = [(scene.NodeAboutToBeRemovedEvent, scene.NodeRemovedEvent)]
        spans += [(event, event) for event in (scene.EndImportEvent, scene.EndCloseEvent, scene.EndBatchProcessEvent)]
        for start, end in spans:
            self.addObserver(scene, start, self._mute, priority=100.0)
            self.addObserver(scene, end, self._unmute, priority=-100.0)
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
        """Run `action` when the user causes the signal."""
        self._connect(sender, signal, lambda *arguments: self.respond(lambda: action(*arguments)))

    def respond(self, action: Callable[[], object]) -> None:
        """Run an action of the user's. What goes wrong appears in the form."""
        if self._muted or self.scene.IsBatchProcessing():
            return
        self.tell("")
        with self.muted():
            try:
                action()
            except Exception as error:
                self.tell(messageOf(error))
        self.refresh()

    def offer(self, control: qt.QWidget, check: Callable[[], object]) -> None:
        """Enable the control, unless `check` raises an `InputError`: then that is its tooltip."""
        toolTip, enabled = self._toolTips.setdefault(control.objectName, control.toolTip), True
        try:
            check()
        except InputError as error:
            toolTip, enabled = _plain(str(error)), False
        control.toolTip, control.enabled = toolTip, enabled

    def showStatus(self, text: str) -> None:
        self.ui.statusLabel.text, self.ui.statusLabel.toolTip = text, _plain(text)  # two lines may not hold it

    def watch(self, seeds: slicer.vtkMRMLSegmentationNode | None) -> None:
        """Poll as soon as a stroke is drawn, rather than at the next idle tick."""
        self._watcher.removeObservers()
        if seeds:
            self._watcher.addObserver(seeds, slicer.vtkSegmentation.SourceRepresentationModified, self._wake)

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

    @contextmanager
    def muted(self) -> Iterator[None]:
        self._muted += 1
        try:
            yield
        finally:
            self._muted -= 1

    def _connect(self, sender: qt.QObject, signal: str, slot: Callable[..., None]) -> None:
        sender.connect(signal, slot)
        self._connections.append((sender, signal, slot))

    def _wake(self, *event: object) -> None:
        self.timer.start(0)

    def _tick(self) -> None:
        working = yieldToWorkers(_AWAITED_SECONDS if self._awaited else _UNSEEN_SECONDS)
        self._update()
        if working or self._awaited:
            self.timer.start(0)
        elif self.widget.visible or self.preview.active:
            self.timer.start(_IDLE_MS)
        else:
            self.timer.stop()

    def _update(self) -> None:
        if self._muted or self.scene.IsBatchProcessing():
            return
        with self.muted():
            job = self.poll()
            # Drawing a progress bar would hold up a quick job for longer than the job itself takes.
            if job and job.endsWithin(_QUICK_SECONDS):
                job = self.poll()
            # The state is noted first: what changes during `show` is shown next time, and a fault is logged once.
            shown, self._shown, self._awaited = self._shown, self.state(), job
            if self._shown != shown:
                self.show()
        self.ui.statusStack.setCurrentWidget(self.ui.progressPage if job else self.ui.statusLabel)
        if job:
            self.ui.progressBar.value, self.ui.progressBar.format = round(100 * job.fraction), job.step

    def _mute(self, *event: object) -> None:
        self._muted += 1

    def _unmute(self, *event: object) -> None:
        self._muted -= 1
        self._shown = None


def _plain(text: str) -> str:
    """A tooltip would take a name with angle brackets for HTML."""
    return f"<p>{escape(text, quote=False)}</p>"
