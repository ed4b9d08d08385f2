"""Read a patient's `Annotations` from the nodes of their `Case`, and write them back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from .annotations import EMPTY_SEEDS, Annotations, FollowUp, Lesion
from .case import Case
from .encoding import roiFromJson
from .lesions import newId
from .mrml.nodes import cachedOn
from .mrml.rois import Roi, newRoi, readRoi, writeRoi
from .mrml.segments import (
    Segment,
    newSegmentation,
    readSegments,
    writeSegments,
)
from .options import FORMAT_VERSION


def prepareSeeds(case: Case) -> None:
    """Make whichever is missing of the segmentation and its two segments."""
    _writeSeeds(case, _readSeeds(case))


def readAnnotations(case: Case) -> Annotations:
    """All but the outline, which the preview holds."""
    lesions = _readLesions(case)
    editing = case.editing if case.editing in lesions else ""
    followUp = case.earlier and FollowUp(case.earlier.GetID(), case.statuses)
    return Annotations(lesions, _readSeeds(case), readRoi(case.roi), case.threshold, None, editing, followUp)


def writeAnnotations(case: Case, annotations: Annotations) -> None:
    if annotations.lesions != _readLesions(case):
        _writeLesions(case, annotations.lesions)
    _writeSeeds(case, annotations.seeds)
    _writeRoi(case, annotations.roi)
    _writeEditing(case, annotations)
    case.threshold = annotations.threshold
    case.writeOutline(annotations.outline)
    followUp = annotations.followUp
    case.earlier = followUp and case.node.GetScene().GetNodeByID(followUp.volumeId)
    case.statuses = dict(followUp.statuses) if followUp else {}


def isBlank(case: Case) -> bool:
    """Whether the user has only looked at it."""
    made = set(case.owned) - {case.seeds}
    chosen = case.seriesChosen, case.phaseVolumesChosen, case.chosenPhases, case.further, case.correctMotion
    return not (made or any(chosen) or case.lesions or case.earlier or readAnnotations(case).isInHand or case.others())


def upgrade(case: Case) -> None:
    """Format 1 kept a node for each accepted lesion's box, and had neither DICOM tags nor phase volumes."""
    if case.formatVersion > 1:
        return
    boxes = {key: readRoi(case.node.GetNodeReference(f"boxOf{key}")) for key in case.accepted}
    case.accepted = {key: {**record, "roi": boxes[key]} for key, record in case.accepted.items()}
    if case.lesions:
        ours = {key for lesionId, record in case.accepted.items() for key in (lesionId, *record["tissues"])}
        segments = readSegments(case.lesions, case.frame).items()
        writeSegments(case.lesions, {key: s.asFinished() if key in ours else s for key, s in segments}, case.frame)
    case.phaseVolumesChosen, case.formatVersion = True, FORMAT_VERSION


def _readSeeds(case: Case) -> dict[int, Segment]:
    segments = readSegments(case.seeds, case.frame)
    return {label: segments.get(key) or EMPTY_SEEDS[label] for label, key in case.seedIds().items()}


def _writeSeeds(case: Case, seeds: Mapping[int, Segment]) -> None:
    if case.seeds is None:
        paintable = case.frame is None  # the Segment Editor cannot paint under a warp
        parent = case.volume.GetParentTransformNode() if paintable else None
        case.seeds = case.own(newSegmentation(case.volume, "strokes", parent))
    ids, present = case.seedIds(), readSegments(case.seeds, case.frame)
    segments = {key: replace(each, mask=None) if key in ids.values() else each for key, each in present.items()}
    missing = {label: segment for label, segment in EMPTY_SEEDS.items() if ids[label] not in present}
    segments |= {ids.get(label) or newId(): segment for label, segment in sorted({**missing, **seeds}.items())}
    writeSegments(case.seeds, segments, case.frame)


def _readLesions(case: Case) -> Mapping[str, Lesion]:
    """Any segment that the user has added to the lesions counts as one."""
    segments, archive = readSegments(case.lesions, case.frame), readSegments(case.archive, case.frame)

    def read() -> dict[str, Lesion]:
        records = case.accepted
        lesions = {
            key: Lesion(
                segments[key],
                {tissue: segments[tissue] for tissue in record["tissues"] if tissue in segments},
                {int(label): archive[seeds] for label, seeds in record["strokes"].items() if seeds in archive},
                roiFromJson(record.get("roi")),
            )
            for key, record in records.items()
            if key in segments
        }
        tissues = {key for record in records.values() for key in record["tissues"]}
        return {key: lesions.get(key) or Lesion(each) for key, each in segments.items() if key not in tissues}

    return cachedOn(case.node, (case.node.GetParameter("accepted"), segments, archive), read)


def _writeLesions(case: Case, lesions: Mapping[str, Lesion]) -> None:
    case.lesions = case.lesions or case.newSegmentation("lesions")
    segments, archive, records = dict[str, Segment](), dict[str, Segment](), {}
    for key, lesion in lesions.items():
        ids = {label: f"{label}-{segment.digest}" for label, segment in lesion.seeds.items()}
        segments |= {key: lesion.segment, **lesion.tissues}
        archive |= {ids[label]: segment for label, segment in lesion.seeds.items()}
        records[key] = {"strokes": ids, "tissues": list(lesion.tissues), "roi": lesion.roi}
    writeSegments(case.lesions, segments, case.frame)
    if archive and case.archive is None:
        case.archive = case.newSegmentation("accepted strokes")
        case.archive.SetDisplayVisibility(False)
    if case.archive:
        writeSegments(case.archive, archive, case.frame)
    case.accepted = records


def _writeRoi(case: Case, roi: Roi | None) -> None:
    if roi != readRoi(case.roi):
        case.useRoi(roi and (case.roi or case.own(newRoi(case.volume))))
        if roi:
            writeRoi(case.roi, roi)


def _writeEditing(case: Case, annotations: Annotations) -> None:
    """A lesion under edit is hidden, so that only its new outline shows."""
    for key, visible in ((case.editing, True), (annotations.editing, False)):
        for segmentId in _segmentIds(annotations, key):
            case.lesions.GetDisplayNode().SetSegmentVisibility(segmentId, visible)
    case.editing = annotations.editing


def _segmentIds(annotations: Annotations, key: str) -> Iterable[str]:
    return (key, *annotations.lesions[key].tissues) if key in annotations.lesions else ()
