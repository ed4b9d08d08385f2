"""The live preview behind both the module and the Segment Editor effect."""

from collections.abc import Callable, Hashable
from typing import Any

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError

from .i18n import _
from .jobs import Job, Jobs, messageOf
from .mrml.geometry import worldPosition
from .outline import Outline, Outliner
from .overlay import Overlay
from .prompt import Prompt, PromptKey
from .sizes import summary


class Preview:
    """Keeps an outline in step with the scene, as long as `poll` is called. Nothing else changes what it reports.

    It compares the prompt's key rather than observing events, so that no kind of change can slip past it.

    Args:
        prompt: Gives the present prompt, or raises `InputError`.
    """

    def __init__(self, scene: slicer.vtkMRMLScene, prompt: Callable[[], Prompt]) -> None:
        self._scene, self._prompt = scene, prompt
        self.overlay = Overlay(scene)
        self.outliner = Outliner()
        self.active = False
        self.live = True  # otherwise new strokes wait for `update`
        self.restrict: Callable[[Outline], Outline] = lambda outline: outline  # cuts it down to what can be written
        self.outline: Outline | None = None
        self.problem = ""
        self._shown: tuple[Outline, Outline] | None = None  # the outline, and what `restrict` left of it
        self.key: PromptKey | None = None  # at the last poll
        self._tried: PromptKey | None = None  # of the job, or of the work that failed or was cancelled
        self._jobs = Jobs(lambda: self.key)

    @property
    def job(self) -> Job[Any] | None:
        return self._jobs.first

    def update(self, afresh: bool = False) -> None:
        """Take up the present strokes now. `afresh` searches again from all of them, rather than correcting."""
        self.active = True
        self._jobs.cancel()
        self.poll(force=True, afresh=afresh)

    def adopt(self, outline: Outline | None) -> None:
        """Go on from this outline, or from none."""
        self._jobs.cancel()
        self.outline, self.problem, self._tried = outline, "", None

    def cancel(self) -> None:
        """Stop the job. The next stroke starts another."""
        self._jobs.cancel()

    def reset(self) -> None:
        """Drop the job, the outline and the caches."""
        self.adopt(None)
        self.redraw()
        self.outliner, self.key = Outliner(), None

    def redraw(self) -> None:
        """Show the outline anew at the next poll."""
        self.overlay.clear()
        self._shown = None

    def poll(self, force: bool = False, afresh: bool = False) -> None:
        if not self.active or self._scene.IsBatchProcessing():
            return
        try:
            prompt = self._prompt()
        except InputError as error:
            self.reset()
            self.problem = str(error)
            return
        try:
            self._follow(prompt, force, afresh)
        except Exception as error:
            self.problem = messageOf(error)
        self._show(prompt)

    def current(self) -> Outline:
        """The outline of the prompt as it was at the last poll, or the reason why there is none."""
        if self.job:
            raise InputError(_("The outline is being computed; wait for it."))
        if self.problem or self._shown is None:
            raise InputError(self.problem or _("There is no outline yet; click on the lesion."))
        if self._shown[0].key != self.key:
            raise InputError(_("The outline is out of date; update it."))
        self._shown[1].lesion()
        return self._shown[1]

    def result(self) -> lst.Result:
        self.current()
        result = self.outliner.resultOf(self.outline) if self.outline else None
        if result is None:
            raise InputError(_("This outline came without probabilities; add a stroke, or search again."))
        return result

    def leastCertainPosition(self) -> tuple[float, ...]:
        return worldPosition(self.result().least_certain_point(), self._prompt().images.frame)

    def summary(self) -> str:
        outline = self.current()
        return summary(outline.count, [outline.lesion()], self.outliner.images(self._prompt().images).units)

    def state(self) -> Hashable:
        """Changes whenever there is something new to show in a form."""
        return self.active, self.live, self.job, self._shown, self.problem, self.key

    def _follow(self, prompt: Prompt, force: bool, afresh: bool) -> None:
        key = prompt.key()
        if key != self.key:
            self.key, self._tried, self.problem = key, None, ""
        given = self.outline and self.outline.first.isGiven
        if self.outline and not given and (self.outline.key.images != key.images or not prompt.isMarked()):
            self.outline = None
        self._jobs.poll()
        if not afresh and self.outline and self.outline.key == key:
            return
        quick = self.outline and (self.outline.isGiven or self.outline.key[:-1] == key[:-1])
        if force or ((self.live or quick) and key != self._tried and (given or prompt.isMarked())):
            self._tried, self.problem = key, ""
            self._jobs.start(self.outliner.work(prompt, None if afresh else self.outline), self.adopt)

    def _show(self, prompt: Prompt) -> None:
        if self.outline is None:
            self.redraw()
        elif self._shown is None or self._shown[0] is not self.outline or not self.overlay.isIntact():
            self._shown = self.outline, self.restrict(self.outline)
            self.overlay.show(self._shown[1], prompt, self.outliner.resultOf(self.outline))
