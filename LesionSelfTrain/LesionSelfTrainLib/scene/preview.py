"""The live preview behind both the module and the Segment Editor effect."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import slicer

from lesion_self_train import InputError

from .geometry import worldPosition
from .inputs import Inputs
from .jobs import Job, messageOf
from .nodes import inScene
from .outline import Outline, Outliner
from .overlay import Overlay
from .units import Units


class _Key(NamedTuple):
    images: Hashable
    marks: Hashable
    threshold: float


class Preview:
    """Keeps an outline in step with the scene, as long as `poll` is called.

    It compares the inputs' modification times rather than observing events, so that no kind of change can slip
    past it, and an outline lands only if what it was computed from still stands.

    Args:
        inputs: Gives the present inputs, or raises `InputError`.
        restrict: May cut an outline down to what can be written, before it is shown.
    """

    def __init__(
        self,
        scene: slicer.vtkMRMLScene,
        inputs: Callable[[], Inputs],
        restrict: Callable[[Outline], Outline] = lambda outline: outline,
    ) -> None:
        self._scene, self._inputs, self._restrict = scene, inputs, restrict
        self.overlay = Overlay(scene)
        self.outliner = Outliner()
        self.active = False
        self.live = True  # otherwise new strokes wait for `start`
        self.threshold = 0.5
        self.job: Job[Outline] | None = None
        self.outline: Outline | None = None
        self.problem = ""
        self._seen: _Key | None = None  # the inputs at the last poll
        self._computed: _Key | None = None  # those of the job, or else of the outline or problem

    def start(self) -> None:
        """Compute an outline now, and follow the strokes from here on."""
        self.active = True
        self._computed = None
        self.poll()

    def stop(self) -> None:
        """Drop the job, the outline and the caches."""
        self.active = False
        self._forget()

    def poll(self) -> None:
        if not self.active or self._scene.IsBatchProcessing():
            return
        try:
            inputs = self._inputs()
        except InputError as error:
            self._forget()
            self.problem = str(error)
            return
        try:
            self._follow(inputs)
        except Exception as error:
            self.discard()
            self.problem = messageOf(error)

    def discard(self) -> None:
        """Drop the job and the outline, but keep following."""
        if self.job:
            self.job.cancel()
        self.job = self.outline = None
        self.problem = ""
        self.overlay.clear()

    def redraw(self) -> None:
        """Show the outline anew after a change to the overlay's options."""
        self.overlay.clear()
        self.poll()

    def current(self) -> Outline:
        """The outline of the inputs as they are now, or the reason why there is none."""
        self.poll()
        if self.job:
            raise InputError("The outline is being computed; wait for it.")
        if self.outline is None:
            raise InputError(self.problem or "There is no outline yet; compute a preview first.")
        if self._seen != self._computed:
            raise InputError("The strokes or settings have changed; update the preview.")
        self.outline.lesion()
        return self.outline

    def checkActive(self) -> None:
        if not self.active:
            raise InputError("Nothing is running, and there is no preview.")

    def leastCertainPosition(self) -> tuple[float, ...]:
        return worldPosition(self.current().result.least_certain_point(), self._inputs().images.frame)

    def status(self) -> str:
        """What the outline holds, or what stands in its way."""
        try:
            inputs = self._inputs()
            inputs.check()
            if not self.active:
                return "Ready to segment."
            outline = self.current()
            return f"Preview: {Units.of(inputs.images.volume).summary(outline.count, [outline.lesion()])}."
        except InputError as error:
            return str(error)

    def state(self) -> Hashable:
        """Changes whenever there is something new to show in a panel."""
        return self.active, self.live, self.job, id(self.outline), self.problem, self._seen, self._computed

    def _follow(self, inputs: Inputs) -> None:
        key = _Key(inputs.images.key(), inputs.marksKey(), self.threshold)
        if self._seen and key.images != self._seen.images:
            waiting = None if self.live else self._computed
            self._forget()
            self._computed = waiting
        self._seen = key
        if key == self._computed:
            if self.job and self.job.future.done():
                self.outline, self.job = self._restrict(self.job.future.result()), None
                self.overlay.show(self.outline, inputs)
            elif self.outline and not self.job and not inScene(self.overlay.segmentation):
                self.overlay.show(self.outline, inputs)
        elif self.live or self._computed is None or key[:2] == self._computed[:2]:
            if self.job:
                self.job.cancel()
            self._computed, self.problem = key, ""
            self.job = Job(self.outliner.work(inputs, self.threshold))
        elif self.job:
            self.discard()

    def _forget(self) -> None:
        self.discard()
        self.outliner = Outliner()
        self._seen = self._computed = None
