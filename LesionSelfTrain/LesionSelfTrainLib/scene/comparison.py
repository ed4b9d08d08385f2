"""Set the lesions against a reference segment."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.evaluate.pair import FALSE, MISSED, TRUE, overlay
from lesion_self_train.image.labels import LESION
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from .exam import Exam
from .geometry import merged
from .images import Images
from .nodes import remove
from .outline import Outline
from .segments import (
    BACKGROUND_COLOUR,
    LESION_COLOUR,
    RESULT_COLOUR,
    addSegment,
    newSegmentation,
    readSegment,
    writeSegment,
)
from .tables import filledTable

_PARTS = {TRUE: ("True", RESULT_COLOUR), FALSE: ("False", LESION_COLOUR), MISSED: ("Missed", BACKGROUND_COLOUR)}


@dataclass(frozen=True)
class Comparison:
    measures: dict[str, float | None]  # by their title
    parts: dict[int, Volume | None]


def comparing(
    exam: Exam, images: Images, outline: Outline | None, reference: slicer.vtkMRMLSegmentationNode, referenceId: str
) -> Callable[[Progress], Comparison]:
    """Read the accepted lesions, the preview and the reference, and give the work of comparing them."""
    frame = exam.images().frame
    truth = readSegment(reference, referenceId, frame)
    if truth is None:
        raise InputError("The reference segment is empty; choose one that holds the true lesion.")
    keys = [key for key in exam.lesionIds() if not (outline and key == exam.revising)]
    accepted = [readSegment(exam.lesions, key, frame) for key in keys]
    found = merged([(1, mask) for mask in (*accepted, outline.masks[LESION] if outline else None)])
    if found is None:
        raise InputError("There is no lesion to compare; segment one first.")
    probability = outline.result.crop_probability if outline and not any(accepted) else None

    def compare(progress: Progress) -> Comparison:
        from lesion_self_train.evaluate.measures import MEASURES  # needs scikit-learn, which may come later

        progress(0, "Comparing")
        scores = lst.score(Volume(labels_on(images.main.grid, found), images.main.grid), truth, probability=probability)
        labels = overlay(found, truth)
        titles = ("{label} ({unit})".format(**m.metadata).removesuffix(" ()") for m in MEASURES)
        return Comparison(
            dict(zip(titles, scores.as_dict().values(), strict=True)),
            {label: Volume(labels.array == label, labels.grid).trimmed() for label in _PARTS},
        )

    return compare


def overlayOf(exam: Exam) -> slicer.vtkMRMLSegmentationNode:
    if exam.comparison is None:
        raise InputError("There is no overlay yet; compare first.")
    return exam.comparison


def showComparison(exam: Exam, comparison: Comparison) -> None:
    """The measures as a table, and the true, false and missed voxels as segments."""
    values = ["" if value is None else f"{round(value, 4):g}" for value in comparison.measures.values()]
    columns = {"Measure": list(comparison.measures), "Value": values}
    exam.scores = filledTable(exam.node.GetScene(), exam.scores, f"{exam.volume.GetName()} scores", columns)
    remove(exam.comparison)
    exam.comparison = newSegmentation(exam.volume, "comparison", exam.volume.GetParentTransformNode())
    for label, (name, colour) in _PARTS.items():
        key = addSegment(exam.comparison, name, colour, name)
        writeSegment(exam.comparison, key, comparison.parts[label], exam.images().frame)
