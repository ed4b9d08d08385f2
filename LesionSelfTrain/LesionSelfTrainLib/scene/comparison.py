"""Set the lesions against a reference segment."""

from contextlib import suppress
from dataclasses import dataclass

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.evaluate.pair import FALSE, MISSED, TRUE, overlay
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from .case import Case
from .i18n import _
from .mrml.geometry import unionOf
from .mrml.segments import BACKGROUND_COLOUR, LESION_COLOUR, RESULT_COLOUR, Segment, readSegments, writeSegments
from .mrml.tables import filledTable
from .workspace import Workspace


@dataclass(frozen=True)
class _Comparison:
    measures: dict[str, float | None]  # by their title
    parts: Volume  # true, false and missed


def checkComparison(workspace: Workspace, referenceId: str) -> None:
    if workspace.case and workspace.preview.job:
        raise InputError(_("The outline is being computed; wait for it."))
    if not (workspace.annotations.lesions or workspace.preview.outline):
        raise InputError(_("There is no lesion to compare; outline one first."))
    if not referenceId:
        raise InputError(_("There is no reference; choose the segment that holds the true lesion."))


def compare(workspace: Workspace, reference: slicer.vtkMRMLSegmentationNode, referenceId: str) -> None:
    """Score the accepted lesions and the preview."""
    workspace.poll()
    case, annotations, grid = workspace.case, workspace.annotations, workspace.images().leading.grid
    truth = readSegments(reference, case.frame)[referenceId].mask
    if truth is None:
        raise InputError(_("The reference segment is empty; choose one that holds the true lesion."))
    masks, probability = {key: lesion.segment.mask for key, lesion in annotations.lesions.items()}, None
    with suppress(InputError):
        masks[annotations.editing] = workspace.preview.current().lesion()
        probability = workspace.preview.result().crop_probability if len(masks) == 1 else None
    found = unionOf(list(masks.values()))
    if found is None:
        raise InputError(_("There is no lesion to compare; outline one first."))

    def work(progress: Progress) -> _Comparison:
        from lesion_self_train.evaluate.measures import MEASURES  # needs scikit-learn, which may come later

        progress(0, _("Comparing"))
        scores = lst.score(Volume(labels_on(grid, found), grid), truth, probability=probability)
        titles = ("{label} ({unit})".format(**measure.metadata).removesuffix(" ()") for measure in MEASURES)
        return _Comparison(dict(zip(titles, scores.as_dict().values(), strict=True)), overlay(found, truth))

    workspace.jobs.start(work, lambda comparison: _show(case, comparison))


def overlayOf(case: Case) -> slicer.vtkMRMLSegmentationNode:
    if case.comparison is None:
        raise InputError(_("There is no overlay yet; compare first."))
    return case.comparison


def _show(case: Case, comparison: _Comparison) -> None:
    """The measures as a table, and the true, false and missed voxels as segments."""
    values = ["" if value is None else f"{round(value, 4):g}" for value in comparison.measures.values()]
    columns = {_("Measure"): list(comparison.measures), _("Value"): values}
    case.scores = filledTable(case.node.GetScene(), case.scores, _("{name} scores").format(name=case.title), columns)
    parts = {
        "True": (_("True"), RESULT_COLOUR, TRUE),
        "False": (_("False"), LESION_COLOUR, FALSE),
        "Missed": (_("Missed"), BACKGROUND_COLOUR, MISSED),
    }
    labels, grid = comparison.parts.array, comparison.parts.grid
    segments = {
        key: Segment(name, colour, Volume(labels == label, grid).trimmed())
        for key, (name, colour, label) in parts.items()
    }
    case.comparison = case.comparison or case.newSegmentation("comparison")
    writeSegments(case.comparison, segments, case.frame)
    case.comparison.SetDisplayVisibility(True)
