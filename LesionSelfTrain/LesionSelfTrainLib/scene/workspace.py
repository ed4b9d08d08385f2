"""The module's state, and the steps of outlining one lesion after another."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import slicer

from lesion_self_train import InputError

from .accept import accept, revise
from .exam import Exam
from .geometry import worldPosition
from .images import Images
from .inputs import Inputs
from .jobs import Job, messageOf, yieldToWorker
from .nodes import remove
from .options import FORMAT_VERSION, Options
from .preview import Preview
from .report import Row, enhancementChart, lesionTable, measuring
from .segments import segmentsKey, segmentsOf
from .tasks import Tasks
from .units import Units


class Workspace:
    """Follows the chosen volume's exam with a preview and a table, as long as `poll` is called."""

    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self.scene = scene
        self.preview = Preview(scene, self.inputs)
        self.tasks = Tasks(self._imagesKey)
        self.rows: list[Row] = []
        self.notice = ""  # the outcome of the user's last request, if it needs telling
        self._measuring = Tasks(self._lesionsKey)
        self._followed: Exam | None = None
        self._measured: Hashable = None

    @property
    def options(self) -> Options:
        return Options.of(self.scene)

    @property
    def chosen(self) -> Exam | None:
        options, followed = self.options, self._followed
        if options.volume is None or options.formatVersion > FORMAT_VERSION:
            return None
        return followed if followed and followed.volume is options.volume else Exam.find(options.volume)

    @property
    def exam(self) -> Exam:
        self.options.checkFormat()
        exam = self.chosen
        if exam is None:
            raise InputError("There is no volume; load or choose the one that shows the lesion.")
        return exam

    @property
    def job(self) -> Job[Any] | None:
        """The work that the user is waiting for."""
        return self.tasks.job or self.preview.job

    def inputs(self) -> Inputs:
        return self.exam.inputs(self.options)

    def images(self) -> Images:
        return self.preview.outliner.images(self.exam.images())

    def choose(self, volume: slicer.vtkMRMLVolumeNode | None) -> None:
        """Go on to another volume. What was drawn on the last one is hidden, and comes back with it."""
        self.options.checkFormat()
        if self.chosen:
            self.chosen.setVisible(False)
        self.options.volume = volume and Exam.of(volume).volume
        if self.chosen:
            self.chosen.setVisible(True)
        self.poll()

    def suggest(self, volumes: Sequence[slicer.vtkMRMLVolumeNode]) -> None:
        """Choose the first of these that is an image, so that the panel opens ready for painting."""
        with suppress(InputError):
            self.choose(next((node for node in volumes if not node.IsA("vtkMRMLLabelMapVolumeNode")), None))

    def segment(self) -> None:
        self.inputs().check()
        self.poll()
        self.exam.previewing = True
        self.preview.start()

    def checkCancel(self) -> None:
        if not self.tasks.job:
            self.preview.checkActive()

    def cancel(self) -> None:
        """Stop the work that the user asked for last, or else the preview."""
        if self.tasks.job:
            self.tasks.cancel()
        else:
            self.exam.previewing = False
            self.preview.stop()

    def accept(self) -> str:
        self.poll()
        lesionId = accept(self.exam, self.preview.current(), self.inputs())
        if self.preview.overlay.in3D:
            self.exam.lesions.CreateClosedSurfaceRepresentation()
        self.preview.discard()
        self.poll()
        return lesionId

    def revise(self, row: int) -> None:
        revise(self.exam, self.row(row).segmentId)
        self.segment()

    def row(self, index: int) -> Row:
        if not 0 <= index < len(self.rows):
            raise InputError("No lesion is selected; click its row in the table.")
        return self.rows[index]

    def positionOf(self, row: int) -> tuple[float, ...]:
        return worldPosition(self.row(row).lesion.centre, self.exam.images().frame)

    def status(self) -> str:
        """What has happened, or what to do next."""
        if self.notice:
            return self.notice
        if self.rows and not self.inputs().isMarked():
            total = Units.of(self.exam.volume).summary(len(self.rows), [row.lesion.mask for row in self.rows])
            return f"Accepted: {total}. Paint on the next lesion, or choose the next volume."
        return self.preview.status()

    def state(self) -> Hashable:
        """Changes whenever there is something new to show in the panel."""
        exam = self.chosen
        drawn = exam and (exam.node.GetMTime(), self._imagesKey(), exam.inputs(self.options).marksKey())
        return self.options.node.GetMTime(), drawn, self.preview.state(), self.job, id(self.rows), self.notice

    def poll(self) -> None:
        if self.scene.IsBatchProcessing():
            return
        exam = self.chosen
        if exam != self._followed:
            self._follow(exam)
        if exam:
            self.preview.live, self.preview.threshold = self.options.live, exam.threshold
        running = self.preview.job
        self.preview.poll()
        if self.preview.job not in (None, running):
            self.notice = ""
        try:
            self.tasks.poll()
            self._measuring.poll()
            if exam and self._lesionsKey() != self._measured:
                self._measure(exam)
        except Exception as error:
            self.notice = messageOf(error)

    def wait(self) -> None:
        """Block until all work has landed; for scripts."""
        self.poll()
        while self.job or self._measuring.job:
            yieldToWorker(0.05)
            self.poll()

    def reset(self) -> None:
        """Drop every job and cache. The next poll takes the scene up again."""
        self.preview.stop()
        self.tasks.cancel()
        self._measuring.cancel()
        self.rows, self.notice, self._followed, self._measured = [], "", None, None

    def _follow(self, exam: Exam | None) -> None:
        self.reset()
        self._followed = exam
        for other in Exam.all(self.scene):
            if other.volume is None:
                remove(other.node)
        self.preview.active = bool(exam and exam.previewing and find_spec("sklearn") and find_spec("skimage"))

    def _imagesKey(self) -> Hashable:
        exam = self.chosen
        return exam and exam.images().key()

    def _lesionsKey(self) -> Hashable:
        exam = self.chosen
        if exam is None or exam.lesions is None:
            return None
        names = tuple((key, segment.GetName()) for key, segment in segmentsOf(exam.lesions).items())
        return self._imagesKey(), names, segmentsKey(exam.lesions, exam.lesionIds())

    def _measure(self, exam: Exam) -> None:
        def land(rows: list[Row]) -> None:
            self.rows = rows
            exam.table = lesionTable(exam.table, rows, exam.images(), exam.lesions)
            if exam.series:
                exam.enhancementChart = enhancementChart(exam.enhancementChart, rows, exam.images(), exam.lesions)

        self._measured = self._lesionsKey()
        if exam.lesions is None:
            self.rows = []
        else:
            self._measuring.start(measuring(exam.images(), self.images(), exam.lesions, exam.lesionIds()), land)
