"""Which patient is open, and what has become of each."""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import sleep
from typing import Any

import slicer

from lesion_self_train import InputError
from lesion_self_train.cohort.listing import list_cases
from lesion_self_train.cohort.results import Status
from lesion_self_train.files.case import CaseFiles, CaseImages
from lesion_self_train.measure.table import lesion_rows
from lesion_self_train.progress import Progress

from ..annotations import Annotations
from ..case import Case
from ..encoding import annotationsToJson
from ..i18n import _
from ..jobs import Job, Jobs, messageOf
from ..lesions import accepted, checkApart
from ..mrml.nodes import inScene
from ..workspace import Workspace
from .folder import REVIEWED, Folder
from .loading import Patient

# One worker, so that a patient is never read while still being written, and no outline waits for a disk.
_files = ThreadPoolExecutor(1, "LesionSelfTrainFiles")
_HEAD_START = 0.3  # seconds for showing a patient, before that worker competes for Python's lock


class Worklist:
    """Keeps one patient of a cohort in the scene, reads the next one ahead, and saves in the background.

    Every change goes to the folder at once as unfinished work, so a crash loses nothing.

    Args:
        cohort: A folder or a manifest.
        folder: For the results; by default beside the cohort.
        show: Is told of the volume to display when a patient has been loaded.
    """

    def __init__(
        self,
        workspace: Workspace,
        cohort: Path,
        folder: Path | None = None,
        show: Callable[[slicer.vtkMRMLVolumeNode], object] = lambda volume: None,
    ) -> None:
        self._workspace, self._show, self.cohort = workspace, show, cohort.resolve()
        name = self.cohort.name if self.cohort.is_dir() else self.cohort.stem
        self._folder = Folder(folder or self.cohort.parent / f"{name}-results")
        self.folder = self._folder.folder
        self.cases = [CaseFiles.of(case) for case in list_cases(self.cohort) if self.cohort / case.name != self.folder]
        place = self._folder.readPlace()
        self._folder.open(self.cases)
        self.nifti: bool = place.get("nifti", False)
        self._statuses = [self._folder.status_of(case) for case in self.cases]
        self._unfinished = {index for index, case in enumerate(self.cases) if self._folder.isUnfinished(case)}
        self._saves, self._saving = Jobs(worker=_files), set[int]()
        self._reads: dict[int, Job[Patient]] = {}
        self._open: tuple[Case, CaseImages] | None = None
        self._saved: Annotations | None = None  # the open patient's, as in the files
        self._noted: Annotations | None = None  # as in unfinished/
        self._problem = ""  # until it has been told
        names = [case.name for case in self.cases]
        self.index = names.index(place["current"]) if place.get("current") in names else self._nextAfter(-1) or 0
        self.goTo(self.index)

    @property
    def job(self) -> Job[Any] | None:
        """The reading that the user is waiting for."""
        return self._reads.get(self.index)

    def titles(self) -> list[str]:
        words = {
            Status.SEGMENTED: _("to review"),
            Status.UNFINISHED: _("unfinished"),
            Status.SKIPPED: _("skipped"),
            Status.NO_LESION: _("no lesion"),
            Status.DONE: _("done"),
        }
        marks = (words.get(self._statusOf(index)) for index in range(len(self.cases)))
        return [f"{case.name} ({mark})" if mark else case.name for case, mark in zip(self.cases, marks, strict=True)]

    def count(self) -> str:
        done = sum(self._statusOf(index) in REVIEWED for index in range(len(self.cases)))
        return _("{number} of {total}, {done} done").format(number=self.index + 1, total=len(self.cases), done=done)

    def state(self) -> Hashable:
        return self.index, tuple(self._statuses), frozenset(self._unfinished), frozenset(self._saving), self.nifti

    def goTo(self, index: int) -> None:
        """Unsaved work waits in the folder."""
        left = self.index if self._open else None
        self.leave()
        self.index = index
        self._folder.writePlace(self.cases[index].name, self.nifti)
        self._readOnly(index)
        if left is not None and left != index and self._statusOf(left) is Status.UNFINISHED:
            self._tell(_("{name} is not saved yet; the work waits there.").format(name=self.cases[left].name))
        self.poll()

    def step(self, offset: int) -> None:
        self.goTo((self.index + offset) % len(self.cases))

    def checkSave(self) -> None:
        annotations = self._annotations()
        if self._workspace.jobs.first:
            raise InputError(_("Work on this patient is still running; wait for it, or cancel it."))
        if annotations.isInHand:
            self._workspace.preview.current()
        elif not annotations.lesions:
            raise InputError(_("There is no lesion to save; click on one, or choose No lesion."))

    def saveAndNext(self) -> None:
        """An outline that is still in hand is accepted first."""
        self._workspace.poll()
        self.checkSave()
        annotations = self._workspace.annotations
        self._save(accepted(annotations, self._workspace.preview.current()) if annotations.isInHand else annotations)

    def checkNoLesion(self) -> None:
        annotations = self._annotations()
        if annotations.lesions or annotations.isInHand:
            raise InputError(_("This patient has a lesion or strokes; delete or clear them first."))

    def noLesion(self) -> None:
        self._workspace.poll()
        self.checkNoLesion()
        self._save(self._workspace.annotations)

    def skip(self) -> None:
        """A patient who is done stays done."""
        case = self.cases[self.index]
        if self._statuses[self.index] not in REVIEWED and self.index not in self._saving:
            self._folder.record(case, Status.SKIPPED, self._folder.mask_of(case))
            self._statuses[self.index] = Status.SKIPPED
        self._goOn()

    def writeNifti(self, nifti: bool) -> None:
        self.nifti = nifti
        self._folder.writePlace(self.cases[self.index].name, nifti)

    def poll(self) -> None:
        try:
            self._saves.poll()
            self._noteUnfinished()
            if self.job and self.job.future.done():
                self._load(self._reads.pop(self.index).future.result())
        except Exception as error:
            self._tell(messageOf(error))
        if self._problem and not self.job:
            self._workspace.notice, self._problem = self._problem, ""

    def wait(self) -> None:
        """Block until the patient is loaded and the others are saved."""
        while job := self.job or self._saves.first:
            wait([job.future])
            self.poll()

    def leave(self) -> None:
        """Free the open patient."""
        self._workspace.poll()
        self._noteUnfinished()
        if self._open and inScene(self._open[0].node):
            self._workspace.remove(self._open[0])
        self._open = None

    def close(self) -> None:
        """The open patient stays in the scene."""
        self._readOnly(None)
        self.wait()
        self._folder.close()

    def _statusOf(self, index: int) -> Status:
        return Status.UNFINISHED if index in self._unfinished - self._saving else self._statuses[index]

    def _nextAfter(self, index: int) -> int | None:
        """The next patient who still needs work, counting on from the start after the last."""
        others = [each % len(self.cases) for each in range(index + 1, index + 1 + len(self.cases))]
        settled = (*REVIEWED, Status.SKIPPED)
        waiting = (each for each in others if each != index and each not in self._saving)
        return next((each for each in waiting if self._statusOf(each) not in settled), None)

    def _goOn(self) -> None:
        index = self._nextAfter(self.index)
        if index is not None:
            self.goTo(index)
        else:
            self.leave()
            self._tell(_("No patient is left. The results are in {folder}.").format(folder=self.folder))

    def _readOnly(self, index: int | None) -> None:
        for other in self._reads.keys() - {index}:
            self._reads.pop(other).cancel()
        if index is not None and index not in self._reads:
            self._reads[index] = Job(partial(Patient.read, self.cases[index], self._folder), _files)

    def _load(self, patient: Patient) -> None:
        case = patient.addTo(self._workspace.scene)
        self._workspace.choose(case.volume)
        self._open, self._noted = (case, patient.images), self._workspace.annotations
        self._saved = None if patient.unfinished else replace(self._noted, outline=None)
        self._show(case.subtraction or case.volume)
        _files.submit(sleep, _HEAD_START)
        self._readOnly(self._nextAfter(self.index))

    def _annotations(self) -> Annotations:
        if self._open is None or self._workspace.chosen != self._open[0]:
            raise InputError(
                _("The views do not show {name}; choose that patient.").format(name=self.cases[self.index].name)
            )
        return self._workspace.annotations

    def _noteUnfinished(self) -> None:
        annotations = self._workspace.annotations
        if self._open is None or self._workspace.followed != self._open[0] or annotations is self._noted:
            return
        self._noted = annotations
        if replace(annotations, outline=None) == self._saved:
            self._folder.writeUnfinished(self.cases[self.index], None)
            self._unfinished.discard(self.index)
        else:
            self._writeUnfinished(annotations)

    def _writeUnfinished(self, annotations: Annotations) -> None:
        stored = {"settings": self._workspace.options.changedSettings, "annotations": annotationsToJson(annotations)}
        self._noted = None  # if writing fails, leaving tries again, and is refused
        self._folder.writeUnfinished(self.cases[self.index], stored)
        self._noted = self._workspace.annotations
        self._unfinished.add(self.index)

    def _save(self, annotations: Annotations) -> None:
        assert self._open
        index, files, read = self.index, self.cases[self.index], self._open[1]
        images, features, nifti = self._workspace.images(), self._workspace.options.features, self.nifti
        checkApart(annotations)
        self._writeUnfinished(annotations)
        lesions = [(each.segment.name, each.segment.mask) for each in annotations.lesions.values() if each.segment.mask]
        before = self._statuses[index]

        def work(progress: Progress) -> str:
            try:
                rows = lesion_rows(files.name, lesions, images.leading, images.phases(), images.units, features)
                self._folder.save(files, read, annotations, rows, nifti)
            except Exception as error:
                return messageOf(error)
            return ""

        def saved(problem: str) -> None:
            self._saving.discard(index)
            if problem:
                self._statuses[index] = before
                raise InputError(_("{name} is not saved: {problem}").format(name=files.name, problem=problem))
            self._unfinished.discard(index)

        self._saving.add(index)
        self._statuses[index] = Status.DONE if lesions else Status.NO_LESION
        try:
            self._goOn()  # first, so that saving does not hold up the next patient
        finally:
            self._saves.start(work, saved)
            self._saves.start(lambda progress: self._folder.write_table(), lambda nothing: None)

    def _tell(self, message: str) -> None:
        """Loading a patient clears the workspace's notice, so a message waits for that."""
        self._problem = self._problem or message
