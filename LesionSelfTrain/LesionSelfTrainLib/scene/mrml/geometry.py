"""Between VTK's images (RAS, under transforms) and the engine's volumes (LPS).

The engine works in one *frame*: a transform node's input space, or the world if it is `None`.
"""

from collections.abc import Hashable, Sequence
from itertools import product

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from lesion_self_train.image.grid import Grid, transformed, union, widened, within
from lesion_self_train.image.resample import labels_on, seeds_on
from lesion_self_train.image.volume import Volume

type Frame = slicer.vtkMRMLTransformNode | None

_FLIP = np.diag([-1.0, -1.0, 1.0, 1.0])  # between RAS and LPS
_REVERSE = np.eye(4)[[2, 1, 0, 3]]  # between (i, j, k) and (slice, row, column)
_REACH = 2**14  # voxels; no image reaches further from its origin


def frameOf(volumeNode: slicer.vtkMRMLVolumeNode) -> Frame:
    """The world, unless that would warp the volume: then its own space, so that its voxels stay as they are."""
    parent = volumeNode.GetParentTransformNode()
    return None if parent is None or parent.IsTransformToWorldLinear() else parent


def transformKey(frame: Frame) -> Hashable:
    """Changes whenever the way from this frame to the world does."""
    return frame and (frame.GetID(), frame.GetTransformToWorldMTime(), transformKey(frame.GetParentTransformNode()))


def gridOf(ijkToRas: vtk.vtkMatrix4x4, extent: Sequence[int]) -> Grid:
    origin = Grid((0, 0, 0), _FLIP @ slicer.util.arrayFromVTKMatrix(ijkToRas) @ _REVERSE)
    return origin.cropped(tuple(slice(extent[axis], extent[axis + 1] + 1) for axis in (4, 2, 0)))


def ijkToRasOf(grid: Grid) -> vtk.vtkMatrix4x4:
    matrix = vtk.vtkMatrix4x4()
    matrix.DeepCopy((_FLIP @ grid.to_world @ _REVERSE).ravel())
    return matrix


def viewOf(image: vtk.vtkImageData, ijkToRas: vtk.vtkMatrix4x4) -> Volume:
    """The image's own voxels, not a copy."""
    grid, scalars = gridOf(ijkToRas, image.GetExtent()), image.GetPointData().GetScalars()
    values = vtk_to_numpy(scalars)
    return Volume(values.reshape(*grid.shape, *values.shape[1:]), grid, scalars)


def imageDataOf(array: np.ndarray) -> vtk.vtkImageData:
    values = array.astype(np.uint8) if array.dtype == bool else array
    image = vtk.vtkImageData()
    image.SetDimensions(array.shape[2::-1])
    scalars = numpy_to_vtk(values.reshape(-1, *array.shape[3:]), deep=True)
    scalars.SetName("ImageScalars")  # under any other name, the DICOM SEG exporter takes a segment for empty
    image.GetPointData().SetScalars(scalars)
    return image


def labelmapOf(mask: Volume, lattice: Grid) -> slicer.vtkOrientedImageData:
    """The mask with the lattice's geometry and an extent that just holds it, which Slicer merges without resampling."""
    endless = _endless(lattice)
    box = endless.box_around(mask.grid)
    labelmap = slicer.vtkOrientedImageData()
    labelmap.ShallowCopy(imageDataOf(labels_on(endless.cropped(box), mask)))
    labelmap.SetImageToWorldMatrix(ijkToRasOf(lattice))
    labelmap.SetExtent([end - _REACH for span in box[::-1] for end in (span.start, span.stop - 1)])
    return labelmap


def merged(masks: Sequence[tuple[int, Volume | None]]) -> Volume | None:
    """One label image that just holds the masks, each with its label. Where they overlap the first one wins."""
    present = [(label, mask) for label, mask in masks if mask]
    if not present:
        return None
    endless = _endless(present[0][1].grid)
    boxes = [endless.box_around(mask.grid) for _, mask in present]
    whole = union(boxes)
    grid = endless.cropped(whole)
    labels = np.zeros(grid.shape, np.min_scalar_type(max(label for label, _ in present)))
    for (label, mask), box in zip(present[::-1], boxes[::-1], strict=True):
        labels[within(box, whole)][seeds_on(endless.cropped(box), mask) != 0] = label
    return Volume(labels, grid)


def unionOf(masks: Sequence[Volume | None]) -> Volume | None:
    labels = merged([(1, mask) for mask in masks])
    return labels and Volume(labels.array.view(bool), labels.grid)


def without(mask: Volume | None, other: Volume | None) -> Volume | None:
    """The part of the mask that lies outside the other one."""
    return Volume(mask.array & (labels_on(mask.grid, other) == 0), mask.grid).trimmed() if mask and other else mask


def moved(volume: Volume, source: Frame, target: Frame, lattice: Grid | None = None) -> Volume:
    """The volume as it lies in another frame. Only a warp copies its voxels: onto `lattice`, or onto its own."""
    transform, linear = _between(source, target), vtk.vtkTransform()
    if not slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(transform, linear):
        return _warped(volume, transform, lattice or volume.grid)
    matrix = _FLIP @ slicer.util.arrayFromVTKMatrix(linear.GetMatrix()) @ _FLIP
    return Volume(volume.array, Grid(volume.grid.shape, matrix @ volume.grid.to_world), volume.owner)


def worldPosition(point: Sequence[float], frame: Frame) -> tuple[float, ...]:
    """The RAS position in the world of an LPS point in the frame."""
    return tuple(_between(frame, None).TransformPoint(transformed(_FLIP, point)))


def _between(source: Frame, target: Frame) -> vtk.vtkGeneralTransform:
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(source, target, transform)
    return transform


def _endless(lattice: Grid) -> Grid:
    return lattice.cropped((slice(-_REACH, _REACH),) * 3)


def _warped(volume: Volume, transform: vtk.vtkAbstractTransform, lattice: Grid) -> Volume:
    """Slicer's own routine takes the new extent from two corners, which cuts off part of an oblique image."""
    endless = _endless(lattice)
    probes = list(product(*(np.linspace(-0.5, size - 0.5, 7) for size in volume.grid.shape)))
    landed = [transform.TransformPoint(point) for point in transformed(_FLIP @ volume.grid.to_world, probes)]
    indices = np.rint(transformed(np.linalg.solve(endless.to_world, _FLIP).astype(float), landed)).astype(int)
    grid = endless.cropped(widened(tuple(map(slice, indices.min(axis=0), indices.max(axis=0) + 1)), 2, endless))

    rasToSource = ijkToRasOf(volume.grid)
    rasToSource.Invert()
    toSource = vtk.vtkGeneralTransform()
    for step in (rasToSource, transform.GetInverse(), ijkToRasOf(grid)):
        toSource.Concatenate(step)
    reslice = vtk.vtkImageReslice()
    reslice.SetInputData(imageDataOf(volume.array))
    reslice.SetResliceTransform(toSource)
    reslice.SetInterpolationMode(vtk.VTK_RESLICE_NEAREST if volume.array.dtype == bool else vtk.VTK_RESLICE_LINEAR)
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    reslice.SetOutputExtent([end for size in grid.shape[::-1] for end in (0, size - 1)])
    reslice.Update()
    return Volume(viewOf(reslice.GetOutput(), ijkToRasOf(grid)).array.astype(volume.array.dtype), grid)
