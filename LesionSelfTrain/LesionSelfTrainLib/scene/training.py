"""Train a model on the patients in the scene, and search a whole image with one."""

from collections.abc import Callable, Sequence
from pathlib import Path

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.image.labels import LESION
from lesion_self_train.image.parts import parts_of
from lesion_self_train.image.volume import Volume
from lesion_self_train.methods import METHODS, Needs
from lesion_self_train.models.settings import check_saves_model, training_settings
from lesion_self_train.progress import Progress

from .annotations import Lesion
from .case import Case
from .i18n import _
from .lesions import allSeeds, unusedNames, withAdded
from .mrml.geometry import merged, unionOf
from .mrml.rois import readRoi
from .storage import readAnnotations
from .workspace import Workspace


def checkTraining(workspace: Workspace, unlabelled: Sequence[slicer.vtkMRMLVolumeNode]) -> None:
    """Refuse now what would otherwise fail after the work."""
    case, method = workspace.case, workspace.options.settings.method
    check_saves_model(method)
    METHODS[method].check_installed()
    annotations = readAnnotations(case)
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


def checkSearch(workspace: Workspace) -> None:
    if workspace.case and not workspace.options.modelPath:
        raise InputError(_("There is no model; choose its file."))


def searchWithModel(workspace: Workspace) -> None:
    """Add what a model that needs neither box nor strokes finds, as lesions to review."""
    checkSearch(workspace)
    images, path, settings = workspace.images(), Path(workspace.options.modelPath), workspace.options.settings

    def work(progress: Progress) -> list[Volume]:
        model = lst.load_model(path)
        if model.needs_roi:
            raise InputError(_("This model needs a box or a click; tick Outline with this model, and mark the lesion."))
        segmenter = model.segmenter(images.channels(progress), None, settings)
        mask = segmenter.segment(None, progress=progress, estimator=model.estimator).crop_mask
        if not mask.array.any():
            raise InputError(_("The model finds no lesion in this image."))
        return parts_of(Volume(mask.array != 0, mask.grid))

    def land(parts: Sequence[Volume]) -> None:
        workspace.change(lambda each: withAdded(each, list(zip(unusedNames(each), parts, strict=False))))

    workspace.jobs.start(work, land)


def _reading(case: Case) -> Callable[[Progress], lst.Case]:
    """The strokes in hand count, or else those of the accepted lesions."""
    annotations, images, name = readAnnotations(case), case.images().read(), case.title
    lesions: list[Lesion] = list(annotations.lesions.values())
    painted = annotations.seeds if annotations.seeds[LESION].mask else allSeeds(lesions)
    seeds = merged([(label, segment.mask) for label, segment in painted.items()])
    roi = annotations.roi and annotations.roi.mask(images.leading.grid, case.frame)
    truth = unionOf([lesion.segment.mask for lesion in lesions])
    return lambda progress: lst.Case(images.channels(progress), seeds, roi, truth, name)
