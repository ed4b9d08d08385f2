"""What the panel's further sections do. Slow work runs as a task, and tells `then` of the node that it made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.image.labels import LESION
from lesion_self_train.image.resample import in_standard_order
from lesion_self_train.image.volume import Volume
from lesion_self_train.limits import check_crop_size
from lesion_self_train.progress import Progress

from .comparison import comparing, showComparison
from .exam import Exam
from .tables import filledChart
from .volumes import isPlaced, writeVolume
from .workspace import Workspace

Then = Callable[[slicer.vtkMRMLNode], object]


def checkSeries(workspace: Workspace) -> None:
    if workspace.exam.series is None:
        raise InputError("There is no DCE series; choose one under Channels.")


def enhancementChart(workspace: Workspace) -> slicer.vtkMRMLPlotChartNode:
    checkSeries(workspace)
    if workspace.exam.enhancementChart is None:
        raise InputError("There is no lesion to plot; accept one first.")
    return workspace.exam.enhancementChart


def subtract(workspace: Workspace, then: Then) -> None:
    checkSeries(workspace)
    exam = workspace.exam

    def land(volume: Volume) -> None:
        exam.subtraction = exam.subtraction or _newVolume(exam, "subtraction")
        writeVolume(exam.subtraction, volume, exam.images().frame)
        then(exam.subtraction)

    workspace.tasks.start(workspace.images().subtraction, land)


def mapTexture(workspace: Workspace, name: str, then: Then) -> None:
    """One texture feature of the main image as a new volume; only around the box, if there is one."""
    exam, inputs, image = workspace.exam, workspace.inputs(), workspace.images().main
    if box := inputs.readBox():
        image = image.cropped(image.grid.box_around(box.grid))
    if not image.array.size:
        raise InputError("The box lies outside the image; move it around the lesion.")
    check_crop_size(image.array.size, 1)
    settings = asdict(inputs.settings)

    def compute(progress: Progress) -> Volume:
        ordered = in_standard_order(image)
        maps = lst.texture_features(ordered, [name], progress=progress, **settings)
        return Volume(maps[name], ordered.grid)

    def land(volume: Volume) -> None:
        node = _newVolume(exam, name.replace("_", " "))
        exam.textures = (*exam.textures, node)
        writeVolume(node, volume, exam.images().frame)
        then(node)

    workspace.tasks.start(compute, land)


def checkRounds(workspace: Workspace) -> None:
    if not workspace.preview.current().result.rounds:
        raise InputError("This outline came without self-training; choose a method that uses it.")


def plotRounds(workspace: Workspace) -> slicer.vtkMRMLPlotChartNode:
    checkRounds(workspace)
    exam, rounds = workspace.exam, workspace.preview.current().result.rounds
    largest = max(step.training_size for step in rounds)
    lines = {
        "Size of the training set": [100 * step.training_size / largest for step in rounds],
        "Disagreement with the second opinion": [100 * step.disagreement for step in rounds],
    }
    name = f"{exam.volume.GetName()} self-training"
    exam.roundsChart = filledChart(workspace.scene, exam.roundsChart, name, ("Round", "%"), range(len(rounds)), lines)
    return exam.roundsChart


def checkComparison(workspace: Workspace, referenceId: str) -> None:
    if workspace.preview.job:
        raise InputError("The outline is being computed; wait for it.")
    if not (workspace.exam.lesionIds() or workspace.preview.outline):
        raise InputError("There is no lesion to compare; segment one first.")
    if not referenceId:
        raise InputError("There is no reference; choose the segment that holds the true lesion.")


def compare(workspace: Workspace, reference: slicer.vtkMRMLSegmentationNode, referenceId: str) -> None:
    exam, outline = workspace.exam, None
    with suppress(InputError):
        outline = workspace.preview.current()
    work = comparing(exam, workspace.images(), outline, reference, referenceId)
    workspace.tasks.start(work, lambda comparison: showComparison(exam, comparison))


def checkTraining(workspace: Workspace, unlabelled: Sequence[slicer.vtkMRMLVolumeNode]) -> None:
    strokes = workspace.inputs().readStrokes()
    if strokes is None or LESION not in strokes.array:
        raise InputError("There are no lesion strokes to train on; paint some, or return to an accepted lesion's.")
    for volume in unlabelled:
        exam = Exam.find(volume)
        if exam is None or not isPlaced(exam.box):
            raise InputError(f"The volume {volume.GetName()} has no box; choose it, and put one around its lesion.")


def train(workspace: Workspace, unlabelled: Sequence[slicer.vtkMRMLVolumeNode], path: Path) -> None:
    """Train on the present strokes and the other volumes' boxes, and save the model."""
    checkTraining(workspace, unlabelled)
    options, inputs = workspace.options, workspace.inputs()
    images, strokes, box = workspace.images(), inputs.readStrokes(), inputs.readBox()
    others = [Exam.of(volume).inputs(options) for volume in unlabelled if Exam.of(volume) != workspace.exam]
    pool = [(other.images.volume.GetName(), other.images.read(), other.readBox()) for other in others]
    settings = asdict(inputs.settings)

    def work(progress: Progress) -> lst.Model:
        cases = [lst.Case(other.channels(progress), roi=roi, name=name) for name, other, roi in pool]
        return lst.train(lst.Case(images.channels(progress), strokes, box), cases, progress=progress, **settings)

    def land(model: lst.Model) -> None:
        model.save(path)
        options.modelPath = str(path)
        workspace.notice = f"The model was saved as {path.name}."

    workspace.tasks.start(work, land)


def _newVolume(exam: Exam, purpose: str) -> slicer.vtkMRMLScalarVolumeNode:
    return exam.node.GetScene().AddNewNodeByClass("vtkMRMLScalarVolumeNode", f"{exam.volume.GetName()} {purpose}")
