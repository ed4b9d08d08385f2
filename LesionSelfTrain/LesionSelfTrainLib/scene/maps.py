"""Images and charts made from a case. Slow work runs as a job, and tells `then` of the volume that it made."""

from collections.abc import Callable
from dataclasses import asdict

import slicer

from lesion_self_train import InputError
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from .case import Case
from .i18n import _
from .mrml.tables import filledChart
from .mrml.volumes import newVolume, writeVolume
from .workspace import Workspace

type Then = Callable[[slicer.vtkMRMLVolumeNode], object]


def checkPhases(workspace: Workspace) -> None:
    if not workspace.case.images().phasesInUse():
        raise InputError(_("There is no DCE scan; choose its series or volumes under Images and phases."))


def subtract(workspace: Workspace, then: Then) -> None:
    checkPhases(workspace)
    case, images = workspace.case, workspace.images()

    def compute(progress: Progress) -> Volume:
        phases = images.phases(progress)
        assert phases
        return phases.subtraction()

    workspace.jobs.start(compute, lambda volume: then(writeSubtraction(case, volume)))


def writeSubtraction(case: Case, volume: Volume) -> slicer.vtkMRMLVolumeNode:
    if case.subtraction:
        writeVolume(case.subtraction, volume, case.frame)
    else:
        case.subtraction = _newMap(case, _("subtraction"), volume)
    return case.subtraction


def mapTexture(workspace: Workspace, name: str, then: Then) -> None:
    """One texture feature of the leading image as a new volume; only around the box, if there is one."""
    case, roi, image = workspace.case, workspace.annotations.roi, workspace.images().leading
    grid, settings = roi and roi.reach(image.grid, case.frame).grid, asdict(workspace.options.settings)

    def compute(progress: Progress) -> Volume:
        from lesion_self_train.features.texture import texture_map  # needs packages that may come later

        return texture_map(image, name, grid, progress, **settings)

    def show(volume: Volume) -> None:
        case.textures = (*case.textures, _newMap(case, name.replace("_", " "), volume))
        then(case.textures[-1])

    workspace.jobs.start(compute, show)


def enhancementChart(workspace: Workspace) -> slicer.vtkMRMLPlotChartNode:
    checkPhases(workspace)
    if not workspace.annotations.lesions or workspace.case.enhancementChart is None:
        raise InputError(_("There is no lesion to plot; accept one first."))
    return workspace.case.enhancementChart


def checkRounds(workspace: Workspace) -> None:
    if not workspace.preview.result().rounds:
        raise InputError(_("This outline came without self-training; choose a method that uses it."))


def plotRounds(workspace: Workspace) -> slicer.vtkMRMLPlotChartNode:
    checkRounds(workspace)
    case, rounds = workspace.case, workspace.preview.result().rounds
    largest = max(step.training_size for step in rounds)
    lines = {
        _("Size of the training set"): [100 * step.training_size / largest for step in rounds],
        _("Disagreement with the second opinion"): [100 * step.disagreement for step in rounds],
    }
    name, axes = _("{name} self-training").format(name=case.title), (_("Round"), "%")
    case.roundsChart = filledChart(workspace.scene, case.roundsChart, name, axes, range(len(rounds)), lines)
    return case.roundsChart


def _newMap(case: Case, purpose: str, volume: Volume) -> slicer.vtkMRMLVolumeNode:
    return case.own(newVolume(case.node.GetScene(), f"{case.title} {purpose}", volume, case.frame))
