"""The panel's state: which patient is in hand, the preview, the table, and undo."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import slicer

from lesion_self_train import InputError
from lesion_self_train.image.labels import LESION

from . import lesions
from .annotations import Annotations, History
from .case import Case
from .changes import Changes
from .i18n import _
from .images import Images
from .jobs import Job, Jobs, messageOf, yieldToWorkers
from .mrml.geometry import transformKey
from .mrml.nodes import inScene, nodesOf
from .mrml.views import followHideKey, showOnlyIn, undoHideKey, volumesOnShow
from .options import FORMAT_VERSION, Options
from .outline import Outline
from .preview import Preview
from .prompt import Prompt
from .report import Report
from .sizes import summary
from .storage import isBlank, readAnnotations, upgrade, writeAnnotations


class Workspace:
    """Follows the chosen case with a preview and a table, as long as `poll` is called."""

    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self.scene = scene
        self.preview = Preview(scene, self.prompt)
        self.report = Report()
        self.changes = Changes()
        self.history = History(Annotations())
        self.jobs = Jobs(self._imagesKey)  # what the user asked for, besides the preview
        self.notice = ""  # the outcome of the user's last request, if it needs telling
        self.followed: Case | None = None  # the case at the last poll
        self.release: Callable[[], object] = lambda: None  # lets go of the followed case's nodes before they go
        self._place: Hashable = None  # where the masks in the history lie

    @property
    def options(self) -> Options:
        return Options.of(self.scene)

    @property
    def chosen(self) -> Case | None:
        options, followed = self.options, self.followed
        if options.volume is None or options.formatVersion > FORMAT_VERSION:
            return None
        if followed and inScene(followed.node) and followed.volume is options.volume:
            return followed
        return Case.find(options.volume)

    @property
    def case(self) -> Case:
        self.options.checkFormat()
        case = self.chosen
        if case is None:
            raise InputError(_("Load an image, or open a cohort."))
        return case

    @property
    def annotations(self) -> Annotations:
        """As they were at the last poll."""
        return self.history.present

    @property
    def job(self) -> Job[Any] | None:
        """The work that the user is waiting for."""
        return self.jobs.first or self.preview.job

    def prompt(self) -> Prompt:
        case, options = self.case, self.options
        drawn = readAnnotations(case)
        excluded = drawn.finished(), case.others()
        return Prompt(
            case.images(), drawn.seeds, drawn.roi, *excluded, options.settings, options.model, drawn.threshold
        )

    def images(self) -> Images:
        return self.preview.outliner.images(self.case.images())

    def choose(self, volume: slicer.vtkMRMLVolumeNode | None) -> None:
        """Go on to another patient. What was drawn on the last one is hidden, and comes back with that patient."""
        self.options.checkFormat()
        self.poll()
        left, unfinished = self.chosen, self.annotations.isInHand
        if left and not (volume and left.shows(volume)) and isBlank(left):
            self.remove(left)
        self.options.volume = volume and Case.of(volume).volume
        self.poll()
        if left and unfinished and left != self.chosen:
            self.notice = _("The outline on {name} is not accepted yet; it waits there.").format(name=left.title)

    def remove(self, case: Case) -> None:
        if case == self.followed:
            self.release()
            self.reset()
            self.options.volume = None
        case.remove()

    def followViews(self) -> None:
        """Work on the patient in the views. Where they show several, each one's drawings keep to their own views."""
        shown, case = volumesOnShow(self.scene), self.chosen
        if self.options.formatVersion > FORMAT_VERSION or self.scene.IsBatchProcessing():
            return
        if shown and not (case and any(map(case.shows, shown.values()))):
            self.choose(next(iter(shown.values())))
        if case := self.chosen:
            nodes = [*case.drawnNodes(), self.preview.overlay.segmentation]
            own = [view for view, volume in shown.items() if case.shows(volume)]
            in3D = [view.GetID() for view in nodesOf(self.scene, "vtkMRMLViewNode")]
            showOnlyIn(nodes, own + in3D if len(own) < len(shown) else ())
            followHideKey(self.scene, [node for node in nodes if node is not case.roi])

    def change(self, action: Callable[[Annotations], Annotations]) -> None:
        """Alter the annotations in one step that can be undone."""
        self.poll()
        self._restore(action(self.annotations), newStep=True)

    def undo(self) -> None:
        self.poll()
        self._restore(self.history.undo())

    def redo(self) -> None:
        self.poll()
        self._restore(self.history.redo())

    def accept(self) -> None:
        self.change(lambda annotations: lesions.accepted(annotations, self.preview.current()))
        if self.preview.overlay.in3D:
            self.case.lesions.CreateClosedSurfaceRepresentation()

    def edit(self, lesionId: str) -> None:
        self.change(lambda each: lesions.editing(each, lesionId, self.images().leading.grid, self.case.frame))

    def searchAgain(self) -> None:
        """Find a first outline from all the strokes, rather than correct the present one."""
        self.poll()
        self.prompt().check()
        self.history.beginStep()
        self.preview.update(afresh=True)

    def checkThreshold(self) -> None:
        if self.case and self.preview.outline and self.preview.outline.first.isGiven:
            raise InputError(_("A lesion under edit keeps its outline; correct it with strokes, or search again."))

    def cancel(self) -> None:
        """Stop the work that the user asked for last, or else the preview's."""
        (self.jobs if self.jobs.first else self.preview).cancel()

    def overview(self) -> tuple[list[str], list[list[str]]]:
        """The titles and rows of the panel's table: the lesions, and after them the earlier ones that are missing."""
        titles, rows = self.report.overview(self.annotations)
        if not self.changes.rows:
            return titles, rows
        keys, blanks = list(self.annotations.lesions), [""] * (len(titles) - 1)
        missing = {key: [str(row["lesion"]), *blanks] for key, row in self.changes.rows.items() if key not in keys}
        named = dict(zip(keys, rows, strict=True)) | missing
        titles += [f"Δ {title.lower()}" for title in titles[1:3]]
        return titles, [[*cells, *self.changes.cells(key)] for key, cells in named.items()]

    def status(self) -> str:
        """What has happened, or what to do next."""
        try:
            return self.notice or self._status()
        except InputError as error:
            return str(error)

    def state(self) -> Hashable:
        """Changes whenever there is something new to show in the panel."""
        case = self.chosen
        drawn = case and (case.node.GetMTime(), self._imagesKey(), id(self.annotations))
        tables = self.report.state(), self.changes.state()
        return self.options.node.GetMTime(), drawn, self.preview.state(), tables, self.job, self.notice

    def poll(self) -> None:
        if self.scene.IsBatchProcessing():
            return
        case = self.chosen
        if case != self.followed:
            self._follow(case)
        if case is None:
            return
        self._followHandEdits(case)
        self.preview.live = self.options.live
        key = self.preview.key
        self.preview.poll()
        if key and key != self.preview.key:
            self.notice = ""
            undoHideKey(self.scene)
        self._note(case)
        try:
            self.jobs.poll()
            self.report.poll(case, self.annotations, self.images, self.options)
            self.changes.poll(case, self.annotations, self.images)
        except Exception as error:
            self.notice = messageOf(error)

    def wait(self) -> None:
        """Block until all work has landed; for scripts."""
        self.poll()
        while self.job or self.report.job or self.changes.job:
            yieldToWorkers(0.05)
            self.poll()

    def reset(self) -> None:
        """Drop every job and cache. The next poll takes the scene up again."""
        self.preview.reset()
        self.jobs.cancel()
        self.report.reset()
        self.changes.reset()
        self.history, self.notice, self.followed = History(Annotations()), "", None

    def _follow(self, case: Case | None) -> None:
        self.reset()
        self.followed, self._place = case, None
        for each in Case.all(self.scene) if self.options.formatVersion <= FORMAT_VERSION else ():
            each.setVisible(each == case)
            if each.volume:
                upgrade(each)
            else:
                self.scene.RemoveNode(each.node)
        if case:
            drawn = readAnnotations(case)
            edited = drawn.lesions.get(drawn.editing)
            self.preview.adopt(case.readOutline() or (Outline({LESION: edited.segment.mask}) if edited else None))
            self.preview.active = bool(find_spec("sklearn") and find_spec("skimage"))

    def _followHandEdits(self, case: Case) -> None:
        """If the lesion under edit is changed in the Segment Editor meanwhile, that is its new outline."""
        key, drawn = self.annotations.editing, readAnnotations(case)
        if key and key not in drawn.lesions:
            self._restore(drawn.cleared(), newStep=True)
        elif key and drawn.lesions[key].segment.digest != self.annotations.lesions[key].segment.digest:
            self._restore(lesions.editing(drawn.cleared(), key, self.images().leading.grid, case.frame), newStep=True)

    def _note(self, case: Case) -> None:
        before, now = self.annotations, replace(readAnnotations(case), outline=self.preview.outline)
        if now.outline is not before.outline:
            case.writeOutline(now.outline)
        place = transformKey(case.volume.GetParentTransformNode()), case.lesionId, tuple(case.otherIds)
        if place != self._place:
            self.history, self._place = History(now), place
        elif now != before:
            self.history.note(now)

    def _restore(self, annotations: Annotations, newStep: bool = False) -> None:
        case = self.case
        writeAnnotations(case, annotations)
        self.preview.adopt(annotations.outline)
        if newStep:
            self.history.beginStep()
        self.history.present = replace(readAnnotations(case), outline=annotations.outline)
        self.poll()

    def _status(self) -> str:
        units, annotations = self.images().units, self.annotations
        masks = [lesion.segment.mask for lesion in annotations.lesions.values() if lesion.segment.mask]
        if annotations.editing:
            name = annotations.lesions[annotations.editing].segment.name
            return _("Editing {name}: {size}. Correct it, then accept.").format(name=name, size=self.preview.summary())
        if self.prompt().isMarked():
            return _("Preview: {size}. Correct it, or accept.").format(size=self.preview.summary())
        if masks:
            return _("Accepted: {size}. Click on the next lesion.").format(size=summary(len(masks), masks, units))
        return _("Click on a lesion in the image.")

    def _imagesKey(self) -> Hashable:
        case = self.chosen
        return case and case.images().key()
