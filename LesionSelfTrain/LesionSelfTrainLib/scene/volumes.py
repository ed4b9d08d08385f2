"""Read and write volume nodes, and read boxes."""

from collections.abc import Hashable

import numpy as np
import slicer
import vtk

from lesion_self_train import InputError
from lesion_self_train.image.volume import Volume

from .geometry import Frame, gridOf, ijkToRasOf, imageDataOf, moved, transformKey, viewOf

_BOX_CELLS = 32  # along each edge, so that a warp can bend the box


def volumeKey(node: slicer.vtkMRMLVolumeNode) -> Hashable:
    """Changes whenever the node's voxels or their place do."""
    image = node.GetImageData()
    return image and image.GetMTime(), _ijkToRas(node).GetData(), transformKey(node.GetParentTransformNode())


def ownVoxels(node: slicer.vtkMRMLVolumeNode) -> Volume:
    """A view of the node's voxels, where they lie before any transform."""
    image = node.GetImageData()
    if image is None or not image.GetNumberOfPoints() or image.GetPointData().GetScalars() is None:
        raise InputError(f"The volume {node.GetName()} is empty; choose one that holds an image.")
    return viewOf(image, _ijkToRas(node))


def readVolume(node: slicer.vtkMRMLVolumeNode, frame: Frame) -> Volume:
    return moved(ownVoxels(node), node.GetParentTransformNode(), frame)


def writeVolume(node: slicer.vtkMRMLVolumeNode, volume: Volume, frame: Frame) -> None:
    node.SetIJKToRASMatrix(ijkToRasOf(volume.grid))
    node.SetAndObserveImageData(imageDataOf(volume.array))
    node.SetAndObserveTransformNodeID(frame and frame.GetID())
    node.CreateDefaultDisplayNodes()


def isPlaced(box: slicer.vtkMRMLMarkupsROINode | None) -> bool:
    if box is None or not max(box.GetSize()):
        return False
    corners = range(box.GetNumberOfControlPoints())
    return box.PositionPreview not in map(box.GetNthControlPointPositionStatus, corners)


def boxKey(box: slicer.vtkMRMLMarkupsROINode | None) -> Hashable:
    return (box.GetSize(), box.GetObjectToWorldMatrix().GetData()) if box and isPlaced(box) else None


def readBox(box: slicer.vtkMRMLMarkupsROINode | None, frame: Frame, thinnest: float) -> Volume | None:
    """The box as a mask on a grid of its own. One that was drawn flat on a slice is `thinnest` mm deep."""
    if box is None or not isPlaced(box):
        return None
    cellsToWorld = vtk.vtkTransform()
    cellsToWorld.SetMatrix(box.GetObjectToWorldMatrix())
    cellsToWorld.Scale(np.maximum(box.GetSize(), thinnest) / _BOX_CELLS)
    cellsToWorld.Translate([(1 - _BOX_CELLS) / 2] * 3)
    grid = gridOf(cellsToWorld.GetMatrix(), [0, _BOX_CELLS - 1] * 3)
    return moved(Volume(np.ones(grid.shape, bool), grid), None, frame)


def _ijkToRas(node: slicer.vtkMRMLVolumeNode) -> vtk.vtkMatrix4x4:
    matrix = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(matrix)
    return matrix
