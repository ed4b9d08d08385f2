"""Read and write segments, always by their ID."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from hashlib import blake2b

import numpy as np
import slicer
import vtk
from scipy import ndimage as ndi

from lesion_self_train.image.grid import Grid
from lesion_self_train.image.volume import Volume

from .geometry import Frame, frameOf, gridOf, labelmapOf, merged, moved, transformKey, viewOf
from .nodes import cachedOn

type Colour = tuple[float, ...]

LESION_COLOUR = (0.95, 0.35, 0.25)
BACKGROUND_COLOUR = (0.3, 0.55, 0.95)
RESULT_COLOUR = (0.4, 0.85, 0.45)

_LABELMAP = slicer.vtkSegmentationConverter.GetSegmentationBinaryLabelmapRepresentationName()
_GEOMETRY = slicer.vtkSegmentationConverter.GetReferenceImageGeometryParameterName()
_LOGIC = slicer.vtkSlicerSegmentationsModuleLogic
_LONGEST_NAME = 64  # DICOM SEG export makes a segmentation's name the SeriesDescription
_MOST_LAYERS = 8  # each one slows every view down

_TERMINOLOGY, _STATUS = "TerminologyEntry", "Segmentation.Status"
_CODES = (
    "Segmentation category and type - 3D Slicer General Anatomy list~{}~{}~^^~Anatomic codes - DICOM master list~^^~^^"
)
_MASS = _CODES.format("SCT^49755003^Morphologically Altered Structure", "SCT^4147007^Mass")
_TISSUE = _CODES.format("SCT^85756007^Tissue", "SCT^85756007^Tissue")
_FINISHED = {
    _STATUS: "completed",
    "DICOM.SegmentAlgorithmType": "SEMIAUTOMATIC",
    "DICOM.SegmentAlgorithmName": "LesionSelfTrain",
}


@dataclass(frozen=True)
class Segment:
    """A segment's content, free of MRML. Two are equal if their names, colours, tags and voxels are."""

    name: str
    colour: Colour
    mask: Volume | None = field(default=None, compare=False)  # on a grid that just holds it; `None` if it is empty
    tags: Mapping[str, str] = field(default_factory=lambda: {_TERMINOLOGY: _TISSUE})
    digest: str = field(init=False)  # of the mask

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", digestOf(self.mask))

    @property
    def isFinished(self) -> bool:
        return self.tags.get(_STATUS) == _FINISHED[_STATUS]

    def asFinished(self) -> Segment:
        """Completed, and with the tags that DICOM SEG export needs."""
        return replace(self, tags={**self.tags, **_FINISHED})

    def asLesion(self) -> Segment:
        """Finished, and coded as a mass unless the user has chosen a terminology."""
        chosen = self.tags.get(_TERMINOLOGY, "") not in ("", _TISSUE)
        return (self if chosen else replace(self, tags={**self.tags, _TERMINOLOGY: _MASS})).asFinished()


def digestOf(mask: Volume | None) -> str:
    if mask is None:
        return ""
    place = np.append(mask.grid.to_world.round(4) + 0.0, mask.grid.shape)
    return blake2b(place.tobytes() + np.packbits(mask.array).tobytes(), digest_size=8).hexdigest()


def newSegmentation(
    volumeNode: slicer.vtkMRMLVolumeNode, purpose: str, parent: Frame
) -> slicer.vtkMRMLSegmentationNode:
    """An empty segmentation on the volume's grid, named after it and filed under the same study."""
    scene, name = volumeNode.GetScene(), f"{volumeNode.GetName()[: _LONGEST_NAME - len(purpose) - 1]} {purpose}"
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode", name)
    node.CreateDefaultDisplayNodes()
    node.SetAndObserveTransformNodeID(parent and parent.GetID())
    node.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    folders = scene.GetSubjectHierarchyNode()
    if (item := folders.GetItemByDataNode(node)) and (volumeItem := folders.GetItemByDataNode(volumeNode)):
        folders.SetItemParent(item, folders.GetItemParent(volumeItem))
    return node


def segmentsOf(node: slicer.vtkMRMLSegmentationNode | None) -> dict[str, slicer.vtkSegment]:
    """The node's own segments by ID, in their order."""
    if node is None:
        return {}
    segmentation = node.GetSegmentation()
    return {segmentId: segmentation.GetSegment(segmentId) for segmentId in segmentation.GetSegmentIDs()}


def readSegments(node: slicer.vtkMRMLSegmentationNode | None, frame: Frame) -> Mapping[str, Segment]:
    """Copies of the segments by ID, in their order. Reading them again is cheap until they change."""
    if node is None:
        return {}
    segments, parent = segmentsOf(node), node.GetParentTransformNode()
    if any(segment.GetRepresentation(_LABELMAP) is None for segment in segments.values()):
        node.CreateBinaryLabelmapRepresentation()
    layers = {key: segment.GetRepresentation(_LABELMAP) for key, segment in segments.items()}
    times = tuple((key, segments[key].GetMTime(), layer and layer.GetMTime()) for key, layer in layers.items())

    def read(segment: slicer.vtkSegment, layer: slicer.vtkOrientedImageData | None) -> Segment:
        mask, tags = _masksIn(layer).get(segment.GetLabelValue()), _tagsOf(segment)
        colour = tuple(round(part, 4) for part in segment.GetColor())
        return Segment(segment.GetName(), colour, mask and moved(mask, parent, frame), tags)

    key = times, transformKey(parent), transformKey(frame)
    return cachedOn(node, key, lambda: {key: read(segments[key], layer) for key, layer in layers.items()})


def writeSegments(node: slicer.vtkMRMLSegmentationNode, segments: Mapping[str, Segment], frame: Frame) -> None:
    """Make the node hold just these segments. Those that it already holds as they are stay untouched."""
    segmentation, before = node.GetSegmentation(), readSegments(node, frame)
    with slicer.util.NodeModify(node):
        for key in before.keys() - segments.keys():
            segmentation.RemoveSegment(key)
        added = _addInOneLayer(
            node, {key: s.mask for key, s in segments.items() if s.mask and key not in before}, frame
        )
        for key, segment in segments.items():
            if key not in added and (key not in before or segment.digest != before[key].digest):
                _writeMask(node, key, segment.mask, frame)
            if segment != before.get(key):
                describe(segmentation.GetSegment(key), segment)
        if list(segmentation.GetSegmentIDs()) != list(segments):
            for index, key in enumerate(segments):
                segmentation.SetSegmentIndex(key, index)
        if segmentation.GetSourceRepresentationName() == _LABELMAP and segmentation.GetNumberOfLayers() > _MOST_LAYERS:
            segmentation.CollapseBinaryLabelmaps(False)


def describe(target: slicer.vtkSegment, segment: Segment) -> None:
    """Give the node's segment the name, colour and tags of ours."""
    if (target.GetName(), target.GetTerminology()) != (segment.name, segment.tags.get(_TERMINOLOGY)):
        target.SetNameAutoGenerated(False)
        target.SetColorAutoGenerated(False)
    target.SetName(segment.name)
    target.SetColor(segment.colour)
    for tag, value in segment.tags.items():
        target.SetTag(tag, value)


def labelmapFor(node: slicer.vtkMRMLSegmentationNode, mask: Volume, frame: Frame) -> slicer.vtkOrientedImageData:
    """The mask in the segmentation's own space and on its grid."""
    lattice = _lattice(node)
    mask = moved(mask, frame, node.GetParentTransformNode(), lattice)
    return labelmapOf(mask, lattice or mask.grid)


def viewOfLabelmap(labelmap: slicer.vtkOrientedImageData) -> Volume:
    return viewOf(labelmap, _imageToWorld(labelmap))


def masksByLabel(labelmap: Volume) -> dict[int, Volume]:
    """The mask of each label value, from one pass over the voxels."""
    used = labelmap.trimmed()
    if used is None:
        return {}
    labels = used.array if used.array.dtype.kind in "iu" else used.array.astype(np.int32)
    boxes = enumerate(ndi.find_objects(labels), start=1)
    return {label: Volume(labels[box] == label, used.grid.cropped(box)) for label, box in boxes if box}


def _tagsOf(segment: slicer.vtkSegment) -> dict[str, str]:
    """Those that matter to us. Python cannot list a segment's tags."""
    values = {tag: vtk.reference("") for tag in (_TERMINOLOGY, *_FINISHED)}
    return {tag: str(value) for tag, value in values.items() if segment.GetTag(tag, value)}


def _masksIn(layer: slicer.vtkOrientedImageData | None) -> dict[int, Volume]:
    if layer is None or layer.IsEmpty() or layer.GetPointData().GetScalars() is None:
        return {}
    return cachedOn(layer, layer.GetMTime(), lambda: masksByLabel(viewOfLabelmap(layer)))


def _writeMask(node: slicer.vtkMRMLSegmentationNode, segmentId: str, mask: Volume | None, frame: Frame) -> None:
    segmentation = node.GetSegmentation()
    if not segmentation.GetNumberOfSegments():
        node.SetSourceRepresentationToBinaryLabelmap()
    labelmap = labelmapFor(node, mask, frame) if mask else _emptyLabelmap()
    present = segmentation.GetSegment(segmentId)
    if present and segmentation.GetSourceRepresentationName() == _LABELMAP:
        segmentation.SeparateSegmentLabelmap(segmentId)  # so that no other segment is touched
        if mask:
            _LOGIC.SetBinaryLabelmapToSegment(labelmap, node, segmentId, _LOGIC.MODE_REPLACE)
        else:
            _LOGIC.ClearSegment(node, segmentId)
            present.GetRepresentation(_LABELMAP).ShallowCopy(labelmap)
        return
    if present:
        segmentation.RemoveSegment(segmentId)
    _addSegment(segmentation, segmentId, labelmap)


def _addInOneLayer(node: slicer.vtkMRMLSegmentationNode, masks: Mapping[str, Volume], frame: Frame) -> Collection[str]:
    """Add many masks at once if they can share a layer, and give their IDs. Slicer takes seconds to collapse them."""
    segmentation = node.GetSegmentation()
    warped = frame is not node.GetParentTransformNode() and (frame or frameOf(node))
    if len(masks) <= _MOST_LAYERS or warped or segmentation.GetSourceRepresentationName() != _LABELMAP:
        return ()
    labels = merged(list(enumerate(masks.values(), start=1)))
    if labels is None or np.count_nonzero(labels.array) != sum(np.count_nonzero(mask.array) for mask in masks.values()):
        return ()
    labelmap = labelmapFor(node, labels, frame)
    for label, key in enumerate(masks, start=1):
        _addSegment(segmentation, key, labelmap, label)
    return masks


def _addSegment(
    segmentation: slicer.vtkSegmentation, segmentId: str, labelmap: slicer.vtkOrientedImageData, label: int = 1
) -> None:
    """A segmentation of surfaces converts the new segment, and its others keep their surfaces."""
    segment = slicer.vtkSegment()
    segment.SetName(segmentId)
    segment.SetLabelValue(label)
    segment.AddRepresentation(_LABELMAP, labelmap)
    segmentation.AddSegment(segment, segmentId)


def _emptyLabelmap() -> slicer.vtkOrientedImageData:
    """Without a type of its own, it would make Slicer save the whole segmentation as doubles."""
    labelmap = slicer.vtkOrientedImageData()
    labelmap.AllocateScalars(vtk.VTK_UNSIGNED_CHAR, 1)
    return labelmap


def _lattice(node: slicer.vtkMRMLSegmentationNode) -> Grid | None:
    segmentation, geometry = node.GetSegmentation(), slicer.vtkOrientedImageData()
    description = segmentation.GetConversionParameter(_GEOMETRY)
    if not description or not slicer.vtkSegmentationConverter.DeserializeImageGeometry(description, geometry, False):
        return None
    return gridOf(_imageToWorld(geometry), [0] * 6)


def _imageToWorld(labelmap: slicer.vtkOrientedImageData) -> vtk.vtkMatrix4x4:
    matrix = vtk.vtkMatrix4x4()
    labelmap.GetImageToWorldMatrix(matrix)
    return matrix
