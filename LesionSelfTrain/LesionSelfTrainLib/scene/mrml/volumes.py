"""Read and write volume nodes."""

from collections.abc import Hashable
from pathlib import Path

import numpy as np
import slicer
import vtk

from lesion_self_train import InputError
from lesion_self_train.image.volume import Volume

from ..i18n import _
from .geometry import Frame, ijkToRasOf, imageDataOf, moved, transformKey, viewOf
from .nodes import nodesOf

_WINDOW_SAMPLES, _WINDOW_PERCENTILES = 100_000, (0.1, 99.9)


def volumeKey(node: slicer.vtkMRMLVolumeNode) -> Hashable:
    """Changes whenever the node's voxels or their place do."""
    image = node.GetImageData()
    return image and image.GetMTime(), _ijkToRas(node).GetData(), transformKey(node.GetParentTransformNode())


def ownVoxels(node: slicer.vtkMRMLVolumeNode) -> Volume:
    """A view of the node's voxels, where they lie before any transform."""
    image = node.GetImageData()
    if image is None or not image.GetNumberOfPoints() or image.GetPointData().GetScalars() is None:
        raise InputError(_("The volume {name} is empty; choose one that holds an image.").format(name=node.GetName()))
    return viewOf(image, _ijkToRas(node))


def readVolume(node: slicer.vtkMRMLVolumeNode, frame: Frame) -> Volume:
    return moved(ownVoxels(node), node.GetParentTransformNode(), frame)


def prepared(volume: Volume) -> Volume:
    """A copy that `writeVolume` hands to a node as it is. It touches no node, so a worker can make it."""
    image = imageDataOf(volume.array)
    return Volume(viewOf(image, ijkToRasOf(volume.grid)).array, volume.grid, image)


def writeVolume(node: slicer.vtkMRMLVolumeNode, volume: Volume, frame: Frame) -> None:
    isPrepared = isinstance(volume.owner, vtk.vtkImageData)
    node.SetIJKToRASMatrix(ijkToRasOf(volume.grid))
    node.SetAndObserveImageData(volume.owner if isPrepared else imageDataOf(volume.array))
    node.SetAndObserveTransformNodeID(frame and frame.GetID())
    node.CreateDefaultDisplayNodes()


def siblingsOf(node: slicer.vtkMRMLVolumeNode) -> list[slicer.vtkMRMLVolumeNode]:
    """The volumes on the same grid that came from the same DICOM study or folder, with this one."""
    origin, volumes = _originOf(node), nodesOf(node.GetScene(), "vtkMRMLScalarVolumeNode")
    return [each for each in volumes if each is node or (origin and _originOf(each) == origin)]


def _originOf(node: slicer.vtkMRMLVolumeNode) -> Hashable:
    folders, storage = node.GetScene().GetSubjectHierarchyNode(), node.GetStorageNode()
    if node.GetAttribute("DICOM.instanceUIDs") and (item := folders.GetItemByDataNode(node)):
        source = folders.GetItemUID(folders.GetItemParent(item), "DICOM")
    else:
        source = storage and storage.GetFileName() and Path(storage.GetFileName()).parent
    if not source or node.GetImageData() is None or node.IsA("vtkMRMLLabelMapVolumeNode"):
        return None
    return source, node.GetImageData().GetDimensions(), tuple(round(each, 2) for each in _ijkToRas(node).GetData())


def newVolume(scene: slicer.vtkMRMLScene, name: str, volume: Volume, frame: Frame) -> slicer.vtkMRMLVolumeNode:
    kind = "vtkMRMLVectorVolumeNode" if volume.array.ndim == 4 else "vtkMRMLScalarVolumeNode"
    node = scene.AddNewNodeByClass(kind, name)
    node.CreateDefaultDisplayNodes()
    if volume.array.ndim == 3 and (window := _window(volume.array)):
        node.GetDisplayNode().AutoWindowLevelOff()
        node.GetDisplayNode().SetWindowLevelMinMax(*window)
    writeVolume(node, volume, frame)
    return node


def _window(array: np.ndarray) -> list[float] | None:
    """Slicer's automatic window, but from a sample of the voxels: it would go through them all."""
    step = max(1, round((array.size / _WINDOW_SAMPLES) ** (1 / 3)))
    sample = array[::step, ::step, ::step]
    known = sample[np.isfinite(sample)]
    window = np.percentile(known, _WINDOW_PERCENTILES).tolist() if known.size else [0, 0]
    return window if window[0] < window[1] else None


def _ijkToRas(node: slicer.vtkMRMLVolumeNode) -> vtk.vtkMatrix4x4:
    matrix = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(matrix)
    return matrix
