"""Read and write segments, always by their ID."""

from collections.abc import Hashable, Iterable, Sequence

import slicer
import vtk
from scipy import ndimage as ndi

from lesion_self_train.image.grid import Grid
from lesion_self_train.image.volume import Volume

from .geometry import Frame, gridOf, labelmapOf, moved, transformKey, viewOf

Colour = Sequence[float]

LESION_COLOUR = (0.95, 0.35, 0.25)
BACKGROUND_COLOUR = (0.3, 0.55, 0.95)
RESULT_COLOUR = (0.4, 0.85, 0.45)

_LABELMAP = slicer.vtkSegmentationConverter.GetSegmentationBinaryLabelmapRepresentationName()
_GEOMETRY = slicer.vtkSegmentationConverter.GetReferenceImageGeometryParameterName()
_LOGIC = slicer.vtkSlicerSegmentationsModuleLogic
_TERMINOLOGY = (
    "Segmentation category and type - 3D Slicer General Anatomy list~{}~{}~^^~Anatomic codes - DICOM master list~^^~^^"
)
_MASS = _TERMINOLOGY.format("SCT^49755003^Morphologically Altered Structure", "SCT^4147007^Mass")
_TISSUE = _TERMINOLOGY.format("SCT^85756007^Tissue", "SCT^85756007^Tissue")


def newSegmentation(
    volumeNode: slicer.vtkMRMLVolumeNode, purpose: str, parent: Frame
) -> slicer.vtkMRMLSegmentationNode:
    """An empty segmentation on the volume's grid, named after it and filed under the same study."""
    scene = volumeNode.GetScene()
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode", f"{volumeNode.GetName()} {purpose}")
    node.CreateDefaultDisplayNodes()
    node.SetAndObserveTransformNodeID(parent and parent.GetID())
    node.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    folders = scene.GetSubjectHierarchyNode()
    if (item := folders.GetItemByDataNode(node)) and (volumeItem := folders.GetItemByDataNode(volumeNode)):
        folders.SetItemParent(item, folders.GetItemParent(volumeItem))
    return node


def segmentsOf(node: slicer.vtkMRMLSegmentationNode | None) -> dict[str, slicer.vtkSegment]:
    """The segments by ID, in their order."""
    if node is None:
        return {}
    segmentation = node.GetSegmentation()
    return {segmentId: segmentation.GetSegment(segmentId) for segmentId in segmentation.GetSegmentIDs()}


def segmentsKey(node: slicer.vtkMRMLSegmentationNode | None, segmentIds: Iterable[str]) -> Hashable:
    """Changes whenever these segments' voxels or their place do, but not with their names, order or visibility."""
    if node is None:
        return None
    source, segments = node.GetSegmentation().GetSourceRepresentationName(), segmentsOf(node)
    data = {key: segments[key].GetRepresentation(source) for key in segmentIds if key in segments}
    times = frozenset((key, shape and shape.GetMTime()) for key, shape in data.items())
    return (times, transformKey(node.GetParentTransformNode())) if times else None


def readSegment(node: slicer.vtkMRMLSegmentationNode | None, segmentId: str, frame: Frame) -> Volume | None:
    """A copy of the segment as a mask that just holds it; `None` if it is empty or gone."""
    mask = readOwnSegment(node, segmentId)
    return moved(mask, node.GetParentTransformNode(), frame) if node and mask else None


def readOwnSegment(node: slicer.vtkMRMLSegmentationNode | None, segmentId: str) -> Volume | None:
    """Like `readSegment`, but where it lies before any transform."""
    segment = segmentsOf(node).get(segmentId)
    if node is None or segment is None:
        return None
    if segment.GetRepresentation(_LABELMAP) is None:
        node.CreateBinaryLabelmapRepresentation()
    labelmap = segment.GetRepresentation(_LABELMAP)
    if labelmap is None or labelmap.IsEmpty() or labelmap.GetPointData().GetScalars() is None:
        return None
    layer = viewOfLabelmap(labelmap).trimmed()
    return layer and Volume(layer.array == segment.GetLabelValue(), layer.grid).trimmed()


def viewOfLabelmap(labelmap: slicer.vtkOrientedImageData) -> Volume:
    return viewOf(labelmap, _imageToWorld(labelmap))


def addSegment(node: slicer.vtkMRMLSegmentationNode, name: str, colour: Colour, segmentId: str = "") -> str:
    """Add an empty segment in a layer of its own, so that writing it touches no other."""
    segment = slicer.vtkSegment()
    segment.SetName(name)
    segment.SetColor(colour)
    segment.SetTerminology(_TISSUE)
    segment.AddRepresentation(_LABELMAP, _emptyLabelmap())
    if node.GetSegmentation().GetSourceRepresentationName() != _LABELMAP:
        node.SetSourceRepresentationToBinaryLabelmap()
    node.GetSegmentation().AddSegment(segment, segmentId)
    return str(node.GetSegmentation().GetSegmentIdBySegment(segment))


def writeSegment(node: slicer.vtkMRMLSegmentationNode, segmentId: str, mask: Volume | None, frame: Frame) -> None:
    """Replace the segment's voxels."""
    if mask is None:
        _LOGIC.ClearSegment(node, segmentId)
        labelmap = segmentsOf(node)[segmentId].GetRepresentation(_LABELMAP)
        if labelmap and labelmap.IsEmpty():
            labelmap.ShallowCopy(_emptyLabelmap())
    else:
        _LOGIC.SetBinaryLabelmapToSegment(labelmapFor(node, mask, frame), node, segmentId, _LOGIC.MODE_REPLACE)


def labelmapFor(node: slicer.vtkMRMLSegmentationNode, mask: Volume, frame: Frame) -> slicer.vtkOrientedImageData:
    """The mask in the segmentation's own space and on its grid."""
    lattice = _lattice(node)
    mask = moved(mask, frame, node.GetParentTransformNode(), lattice)
    return labelmapOf(mask, lattice or mask.grid)


def markAsFinishedLesion(segment: slicer.vtkSegment) -> None:
    """Give it the terminology that DICOM export needs, unless the user has chosen one."""
    if segment.GetTerminology() in ("", _TISSUE):
        segment.SetNameAutoGenerated(False)
        segment.SetColorAutoGenerated(False)
        segment.SetTerminology(_MASS)
    _LOGIC.SetSegmentStatus(segment, _LOGIC.Completed)


def isFinished(segment: slicer.vtkSegment) -> bool:
    return bool(_LOGIC.GetSegmentStatus(segment) == _LOGIC.Completed)


def holdsStrokes(node: slicer.vtkMRMLSegmentationNode, segmentId: str) -> bool:
    """Strokes are thin, or not yet painted; a finished structure is solid, or marked as completed."""
    mask = readOwnSegment(node, segmentId)
    solid = mask is not None and ndi.binary_erosion(mask.array, iterations=2).any()
    return not (solid or isFinished(segmentsOf(node)[segmentId]))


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
