"""Which patient is in hand: a volume of the scene, or a case of the worklist."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qt
import slicer
from slicer.i18n import tr as _

from lesion_self_train import InputError

from ...scene.case import Case
from ...scene.jobs import Job
from ...scene.mrml.views import volumesOnShow
from ..controls import NODE_CHANGED, fill
from ..install import ensurePackages
from ..views import showVolume
from . import Section

if TYPE_CHECKING:
    from ...scene.worklist.worklist import Worklist

# In the application's settings, so that a worklist outlives a crash.
_COHORT, _RESULTS, _IS_OPEN = (f"LesionSelfTrain/{name}" for name in ("Cohort", "Results", "CohortIsOpen"))


class PatientSection(Section):
    def connect(self) -> None:
        ui, panel = self.ui, self.panel
        self.worklist: Worklist | None = None
        ui.patientStack.setFixedHeight(ui.patientComboBox.sizeHint.height())
        panel.on(ui.volumeSelector, NODE_CHANGED, self._choose)
        panel.on(ui.patientComboBox, "activated(int)", lambda index: self._list().goTo(index))
        panel.command(ui.previousPatientButton, lambda: self._list().step(-1), "Ctrl+PgUp")
        panel.command(ui.nextPatientButton, lambda: self._list().step(1), "Ctrl+PgDown")
        panel.command(ui.saveButton, lambda: self._list().saveAndNext(), "Ctrl+Return", "Ctrl+Enter")
        panel.command(ui.noLesionButton, lambda: self._list().noLesion())
        panel.command(ui.skipButton, lambda: self._list().skip())
        self._menu = qt.QMenu(ui.cohortButton)
        ui.cohortButton.setMenu(self._menu)
        self.actions = {
            "folder": self._addAction(_("Open a folder of patients…"), self._openFolder),
            "manifest": self._addAction(_("Open a manifest…"), self._openManifest),
            "resume": self._addAction(_("Resume the last cohort"), self._resume),
            "results": self._addAction(_("Choose the results folder…"), self._chooseResults),
            "nifti": self._addAction(_("Write masks as NIfTI"), self._toggleNifti),
            "close": self._addAction(_("Close the cohort"), self._closeForGood),
        }
        self.actions["nifti"].checkable = True

    @property
    def job(self) -> Job[Any] | None:
        return self.worklist.job if self.worklist else None

    def enter(self) -> None:
        """A cohort that was open when Slicer ended opens again, unless the user has loaded something else."""
        wasOpen = slicer.util.settingsValue(_IS_OPEN, False, converter=slicer.util.toBool)
        if wasOpen and self.worklist is None and self.ui.volumeSelector.nodeCount() == 0:
            self._resume()

    def open(self, cohort: Path, results: Path | None = None) -> None:
        ensurePackages(forWorklist=True)
        from ...scene.worklist.worklist import Worklist

        self.close()
        self.worklist = Worklist(self.workspace, cohort, results, self._showPatient)
        settings = qt.QSettings()
        for key, value in {_COHORT: str(cohort), _RESULTS: str(self.worklist.folder), _IS_OPEN: True}.items():
            settings.setValue(key, value)
        settings.sync()

    def close(self) -> None:
        worklist, self.worklist = self.worklist, None
        if worklist:
            worklist.close()

    def poll(self) -> None:
        if self.worklist:
            self.worklist.poll()
        if not self.panel.entered:
            return
        self.workspace.followViews()
        first = self.ui.volumeSelector.currentNode()
        if not (self.worklist or self.workspace.options.volume or volumesOnShow(self.panel.scene)):
            self._choose(first)

    def state(self) -> Hashable:
        return self.worklist and self.worklist.state()

    def show(self, case: Case | None) -> None:
        ui, offer, worklist = self.ui, self.panel.offer, self.worklist
        if case:
            ui.volumeSelector.setCurrentNode(case.volume)
        ui.patientStack.setCurrentWidget(ui.patientComboBox if worklist else ui.volumeSelector)
        fill(ui.patientComboBox, [("", title) for title in worklist.titles()] if worklist else [])
        ui.patientComboBox.currentIndex = worklist.index if worklist else -1
        ui.countLabel.text = worklist.count() if worklist else ""
        for button in (ui.previousPatientButton, ui.nextPatientButton, ui.skipButton):
            offer(button, self._list)
        offer(ui.saveButton, lambda: self._list().checkSave())
        offer(ui.noLesionButton, lambda: self._list().checkNoLesion())
        for name in ("results", "nifti", "close"):
            self.actions[name].enabled = worklist is not None
        self.actions["resume"].enabled = worklist is None and bool(qt.QSettings().value(_COHORT))
        self.actions["nifti"].checked = bool(worklist and worklist.nifti)

    def _addAction(self, text: str, action: Callable[[], object]) -> qt.QAction:
        item = self._menu.addAction(text)
        self.panel.on(item, "triggered()", action)
        return item

    def _list(self) -> "Worklist":
        if self.worklist is None:
            raise InputError(_("There is no cohort; open one with the Cohort button."))
        return self.worklist

    def _choose(self, volume: slicer.vtkMRMLVolumeNode | None) -> None:
        if volume and volume.GetImageData() and self.panel.entered and not self.worklist:
            self.workspace.choose(volume)
            showVolume(volume, fit=True)

    def _showPatient(self, volume: slicer.vtkMRMLVolumeNode) -> None:
        showVolume(volume, fit=True)
        self.panel.review.select(list(self.workspace.annotations.lesions)[:1])

    def _openFolder(self) -> None:
        start = qt.QSettings().value(_COHORT, "")
        if folder := qt.QFileDialog.getExistingDirectory(self.panel.widget, _("Open a folder of patients"), start):
            self.open(Path(folder))

    def _openManifest(self) -> None:
        start, kinds = qt.QSettings().value(_COHORT, ""), _("Manifests (*.csv *.tsv *.txt)")
        if path := qt.QFileDialog.getOpenFileName(self.panel.widget, _("Open a manifest"), start, kinds):
            self.open(Path(path))

    def _chooseResults(self) -> None:
        worklist, title = self._list(), _("Choose where results go, or where those to review are")
        if folder := qt.QFileDialog.getExistingDirectory(self.panel.widget, title, str(worklist.folder)):
            self.open(worklist.cohort, Path(folder))

    def _resume(self) -> None:
        self.open(Path(qt.QSettings().value(_COHORT)), Path(qt.QSettings().value(_RESULTS)))

    def _toggleNifti(self) -> None:
        self._list().writeNifti(not self._list().nifti)

    def _closeForGood(self) -> None:
        qt.QSettings().setValue(_IS_OPEN, False)
        self._list().leave()
        self.close()
