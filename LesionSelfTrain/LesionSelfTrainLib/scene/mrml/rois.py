"""Read, write and draw the user's box, which is a Markups ROI node."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import slicer
import vtk

from lesion_self_train.image.grid import Grid
from lesion_self_train.image.volume import Volume

from .geometry import Frame, gridOf, ijkToRasOf, moved
from .nodes import nodesOf
from .volumes import ownVoxels

_CELLS = 32  # along each edge, so that a warp can bend the box
_DECIMALS = 5  # these survive saving


class Roi(NamedTuple):
    """A box in the world."""

    size: tuple[float, ...]
    toWorld: tuple[float, ...]  # the 4x4 matrix from its centre and axes to RAS, row by row

    @classmethod
    def around(cls, grid: Grid) -> Roi:
        toWorld = slicer.util.arrayFromVTKMatrix(ijkToRasOf(grid))
        counts, spacing = np.array(grid.shape[::-1]), grid.spacing[::-1]
        toWorld[:3, 3] += toWorld[:3, :3] @ (counts - 1) / 2
        toWorld[:3, :3] *= np.sign(np.linalg.det(toWorld)) / spacing
        return cls(tuple((counts * spacing).tolist()), tuple(toWorld.ravel().tolist()))

    def mask(self, image: Grid, frame: Frame) -> Volume:
        """For the engine, on a grid of its own. A flat box is one cell deep, which leaves its depth open."""
        if frame:  # a warp would thicken it
            return self.reach(image, frame)
        flat, depths = self._flatAxes(image)
        return self._cells(np.where(flat, depths, self.size), np.where(flat, 1, _CELLS), frame)

    def reach(self, image: Grid, frame: Frame) -> Volume:
        """Where a lesion may lie: a flat box reaches through the image."""
        through = 2 * np.linalg.norm(image.shape * image.spacing)
        return self._cells(np.where(self._flatAxes(image)[0], through, self.size), np.full(3, _CELLS), frame)

    def _flatAxes(self, image: Grid) -> tuple[np.ndarray, np.ndarray]:
        """Those along which it is no deeper than a voxel, and a voxel's depth along each."""
        depths = _voxelDepths(np.reshape(self.toWorld, (4, 4))[:3, :3], image)
        return self.size <= depths * (1 + 1e-3), depths

    def _cells(self, size: np.ndarray, counts: np.ndarray, frame: Frame) -> Volume:
        cellsToWorld = vtk.vtkTransform()
        cellsToWorld.SetMatrix(self.toWorld)
        cellsToWorld.Scale(size / counts)
        cellsToWorld.Translate((1 - counts) / 2)
        grid = gridOf(cellsToWorld.GetMatrix(), [end for count in counts.tolist() for end in (0, count - 1)])
        return moved(Volume(np.ones(grid.shape, bool), grid), None, frame)


def readRoi(node: slicer.vtkMRMLMarkupsROINode | None) -> Roi | None:
    """`None` until both corners are placed."""
    if node is None or not max(node.GetSize()):
        return None
    if node.PositionPreview in map(node.GetNthControlPointPositionStatus, range(node.GetNumberOfControlPoints())):
        return None
    numbers = node.GetSize(), node.GetObjectToWorldMatrix().GetData()
    return Roi(*(tuple(round(number, _DECIMALS) + 0.0 for number in part) for part in numbers))


def writeRoi(node: slicer.vtkMRMLMarkupsROINode, roi: Roi) -> None:
    matrix = vtk.vtkMatrix4x4()
    matrix.DeepCopy(roi.toWorld)
    node.SetAndObserveTransformNodeID(None)
    node.SetSize(roi.size)
    node.SetAndObserveObjectToNodeMatrix(matrix)


def newRoi(volumeNode: slicer.vtkMRMLVolumeNode) -> slicer.vtkMRMLMarkupsROINode:
    node = volumeNode.GetScene().AddNewNodeByClass("vtkMRMLMarkupsROINode", f"{volumeNode.GetName()} box")
    node.CreateDefaultDisplayNodes()
    node.GetDisplayNode().SetFillVisibility(False)
    node.GetDisplayNode().SetPropertiesLabelVisibility(False)
    return node


class RoiDrawing:
    """A new box that gets its corners from the mouse.

    Slicer guesses a depth for two corners on one slice, which would cut the lesion off at a wall that nobody drew.
    This makes such a box one slice deep, and the engine lets a flat box bound its own plane only.
    """

    def __init__(self, volumeNode: slicer.vtkMRMLVolumeNode) -> None:
        self.node, self._image = newRoi(volumeNode), ownVoxels(volumeNode).grid
        self._corner = np.zeros(3)
        events = self.node.PointAddedEvent, self.node.PointModifiedEvent
        self._tags = [self.node.AddObserver(event, self._noteCorner) for event in events]

    def finish(self) -> None:
        for tag in self._tags:
            self.node.RemoveObserver(tag)
        if readRoi(self.node) is None:
            return
        centre = np.array(self.node.GetCenterWorld())
        corners = np.array([self._corner, 2 * centre - self._corner])
        for view in nodesOf(self.node.GetScene(), "vtkMRMLSliceNode"):
            toWorld = slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS())
            inView, depths = (corners - toWorld[:3, 3]) @ toWorld[:3, :3], _voxelDepths(toWorld[:3, :3], self._image)
            if np.abs(inView[:, 2]).max() < depths[2] / 10:
                toWorld[:3, 3] = centre
                writeRoi(self.node, Roi(tuple(np.maximum(np.ptp(inView, axis=0), depths)), tuple(toWorld.ravel())))
                return

    def _noteCorner(self, node: slicer.vtkMRMLMarkupsROINode, event: str) -> None:
        """Once it has both corners, the node keeps only its centre."""
        if node.GetNumberOfControlPoints() and readRoi(node) is None:
            self._corner = np.array(node.GetNthControlPointPositionWorld(0))


def _voxelDepths(axes: np.ndarray, image: Grid) -> np.ndarray:
    """How far one voxel reaches along each of the RAS axes in the columns."""
    return np.asarray(np.abs(axes.T * (-1, -1, 1) @ image.to_world[:3, :3]).max(axis=1))
