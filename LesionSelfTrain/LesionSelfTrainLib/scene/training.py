"""Train a model on the patients in the scene."""

from collections.abc import Callable, Sequence
from pathlib import Path

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.image.labels import LESION
from lesion_self_train.methods import METHODS, Needs
from lesion_self_train.models.settings import check_saves_model, training_settings
from lesion_self_train.progress import Progress

from .annotations import Lesion
from .case import Case
from .i18n import _
from .lesions import allSeeds
from .mrml.geometry import merged, unionOf
from .mrml.rois import readRoi
from .workspace import Workspace


def checkTraining(workspace: Workspace, unlabelled: Sequence[slicer.vtkMRMLVolumeNode]) -> None:
    """Refuse now what would otherwise fail after the work."""
    case, method = workspace.case, workspace.options.settings.method
    check_saves_model(method)
    annotations = case.read()
    if METHODS[method].needs is Needs.CASES and not annotations.lesions:
        raise InputError(_("This method learns from whole outlines; accept a lesion first."))
    if not (annotations.lesions or annotations.seeds[LESION].mask):
        raise InputError(_("There is nothing to train on; paint on a lesion, or accept one."))
    for volume in unlabelled:
        other = Case.find(volume)
        if other is None or readRoi(other.roi) is None:
            message = _("The volume {name} has no box; choose it, and put one around its lesion.")
            raise InputError(message.format(name=volume.GetName()))


def train(workspace: Workspace, unlabelled: Sequence[slicer.vtkMRMLVolumeNode], path: Path) -> None:
    """Train on this patient's strokes or lesions and on the other patients' boxes, and save the model."""
    checkTraining(workspace, unlabelled)
    options, labelled = workspace.options, _reading(workspace.case)
    pool = [_reading(case) for case in map(Case.of, unlabelled) if case != workspace.case]
    settings = training_settings(options.settings)

    def work(progress: Progress) -> lst.Model:
        return lst.train(labelled(progress), [read(progress) for read in pool], progress=progress, **settings)

    def save(model: lst.Model) -> None:
        model.save(path)
        options.modelPath = str(path)
        workspace.notice = _("The model was saved as {name}.").format(name=path.name)

    workspace.jobs.start(work, save)


def _reading(case: Case) -> Callable[[Progress], lst.Case]:
    """The strokes in hand count, or else those of the accepted lesions."""
    annotations, images, name = case.read(), case.images().read(), case.title
    lesions: list[Lesion] = list(annotations.lesions.values())
    painted = annotations.seeds if annotations.seeds[LESION].mask else allSeeds(lesions)
    seeds = merged([(label, segment.mask) for label, segment in painted.items()])
    roi = annotations.roi and annotations.roi.mask(images.leading.grid, case.frame)
    truth = unionOf([lesion.segment.mask for lesion in lesions])
    return lambda progress: lst.Case(images.channels(progress), seeds, roi, truth, name)
