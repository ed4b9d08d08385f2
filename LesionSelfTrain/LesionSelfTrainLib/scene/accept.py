"""Turn an outline into finished segments, put its strokes away, and bring them back."""

from itertools import count

import slicer

from lesion_self_train import InputError
from lesion_self_train.image.labels import BACKGROUND, LESION

from .exam import Exam
from .inputs import Inputs
from .outline import Outline
from .segments import (
    RESULT_COLOUR,
    addSegment,
    markAsFinishedLesion,
    newSegmentation,
    readOwnSegment,
    segmentsOf,
    writeSegment,
)


def writeOutline(
    output: slicer.vtkMRMLSegmentationNode, outline: Outline, inputs: Inputs, replacing: str = ""
) -> list[str]:
    """Add the lesion, then each further class that was found, as segments. Gives their IDs."""
    frame, present = inputs.images.frame, segmentsOf(output)
    names = {segment.GetName() for segment in present.values()}
    name = next(name for number in count(1) if (name := f"Lesion {number}") not in names)
    written = [replacing if replacing in present else addSegment(output, name, RESULT_COLOUR)]
    writeSegment(output, written[0], outline.lesion(), frame)
    lesion = segmentsOf(output)[written[0]]
    markAsFinishedLesion(lesion)
    for label, mask in outline.masks.items():
        if mask and label != LESION:
            tissue = segmentsOf(inputs.strokes)[inputs.strokeIds[label]]
            written.append(addSegment(output, f"{tissue.GetName()} ({lesion.GetName()})", tissue.GetColor()))
            writeSegment(output, written[-1], mask, frame)
    return written


def accept(exam: Exam, outline: Outline, inputs: Inputs) -> str:
    """Keep the outline as a lesion, and clear the strokes and the box for the next one. Gives the lesion's ID."""
    if exam.lesions is None:
        exam.lesions = newSegmentation(exam.volume, "lesions", exam.volume.GetParentTransformNode())
    if exam.archive is None:
        exam.archive = newSegmentation(exam.volume, "accepted strokes", exam.volume.GetParentTransformNode())
        exam.archive.SetDisplayVisibility(False)
    records = exam.accepted
    if earlier := records.pop(exam.revising, None):
        for node, keys in ((exam.lesions, earlier["tissues"]), (exam.archive, earlier["strokes"].values())):
            for key in segmentsOf(node).keys() & keys:
                node.RemoveSegment(key)
    lesionId, *tissues = writeOutline(exam.lesions, outline, inputs, exam.revising)
    strokes = {}
    for label, key in inputs.strokeIds.items():
        if segment := segmentsOf(exam.strokes).get(key):
            strokes[label] = addSegment(exam.archive, segment.GetName(), segment.GetColor())
            _copy(exam.strokes, key, exam.archive, strokes[label])
    exam.accepted = {**records, lesionId: {"threshold": exam.threshold, "strokes": strokes, "tissues": tissues}}
    exam.node.SetNodeReferenceID(_boxRole(lesionId), exam.box and exam.box.GetID())
    clearStrokes(exam)
    return lesionId


def clearStrokes(exam: Exam) -> None:
    """Start afresh. A lesion under revision stays as it was accepted, and its box is kept for it."""
    for key in exam.strokeIds():
        writeSegment(exam.strokes, key, None, None)
    if exam.box and any(exam.node.GetNodeReference(_boxRole(key)) is exam.box for key in exam.accepted):
        exam.box.SetDisplayVisibility(False)
        exam.box = None
    _setRevising(exam, "")
    exam.threshold = 0.5


def checkRevisable(exam: Exam, lesionId: str) -> None:
    if lesionId not in exam.accepted:
        raise InputError("This lesion has no strokes; choose one that was accepted here.")
    if any(readOwnSegment(exam.strokes, key) for key in exam.strokeIds()):
        raise InputError("There are strokes in use; accept or clear them first.")


def revise(exam: Exam, lesionId: str) -> None:
    """Bring back a lesion's strokes, box and threshold. It stays in the result, hidden, until it is accepted anew."""
    checkRevisable(exam, lesionId)
    record, parts = exam.accepted[lesionId], exam.prepareStrokes()
    classes = {segmentsOf(exam.strokes)[key].GetName(): key for key in exam.classIds()}
    for label, key in record["strokes"].items():
        if archived := segmentsOf(exam.archive).get(key):
            target = parts[int(label)] if int(label) <= BACKGROUND else classes.pop(archived.GetName(), "")
            target = target or addSegment(exam.strokes, archived.GetName(), archived.GetColor())
            _copy(exam.archive, key, exam.strokes, target)
    if exam.box:
        exam.box.SetDisplayVisibility(False)
    exam.box, exam.threshold = exam.node.GetNodeReference(_boxRole(lesionId)), record["threshold"]
    exam.setVisible(True)
    _setRevising(exam, lesionId)


def _setRevising(exam: Exam, lesionId: str) -> None:
    for lesion, visible in ((exam.revising, True), (lesionId, False)):
        for key in segmentsOf(exam.lesions).keys() & exam.segmentsOfLesion(lesion):
            exam.lesions.GetDisplayNode().SetSegmentVisibility(key, visible)
    exam.revising = lesionId


def _copy(
    source: slicer.vtkMRMLSegmentationNode, sourceId: str, target: slicer.vtkMRMLSegmentationNode, targetId: str
) -> None:
    writeSegment(target, targetId, readOwnSegment(source, sourceId), source.GetParentTransformNode())


def _boxRole(lesionId: str) -> str:
    return f"boxOf{lesionId}"
