"""Builds scenes around bright balls at known places in the world, with Slicer's own routines where it can."""

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

CENTRE, NEIGHBOUR, RADIUS = np.array([-8.0, 2, 1]), np.array([12.0, 2, 1]), 6.0
BALL_ML = 4 / 3 * np.pi * RADIUS**3 / 1000
SHAPE = (28, 40, 52)


def ball(points, centre=CENTRE, radius=RADIUS):
    return np.linalg.norm(points - centre, axis=-1) <= radius


def both_balls(points):
    return ball(points) | ball(points, NEIGHBOUR)


def strokes_at(points, centre=CENTRE, across=2, thickness=1.0):
    """A dab in the ball and a ring around it, in the plane across one world axis."""
    offset = points - centre
    plane = (offset[..., across] > -thickness / 2) & (offset[..., across] <= thickness / 2)
    distance = np.linalg.norm(np.delete(offset, across, axis=-1), axis=-1)
    return plane & (distance < 3.5), plane & (distance > 9) & (distance < 11)


def centred(shape=SHAPE, spacing=(1, 1, 1), turn=(0, 0, 0)):
    """An IJK to RAS matrix."""
    transform = vtk.vtkTransform()
    for rotate, angle in zip((transform.RotateX, transform.RotateY, transform.RotateZ), turn, strict=True):
        rotate(angle)
    transform.Scale(spacing)
    transform.Translate([-(size // 2) for size in shape[::-1]])
    return transform.GetMatrix()


def world_points(matrix, extent, parent=None):
    k, j, i = np.mgrid[extent[4] : extent[5] + 1, extent[2] : extent[3] + 1, extent[0] : extent[1] + 1]
    transform, points, moved = vtk.vtkGeneralTransform(), vtk.vtkPoints(), vtk.vtkPoints()
    if parent:
        parent.GetTransformToWorld(transform)
    transform.PreMultiply()
    transform.Concatenate(matrix)
    points.SetData(numpy_to_vtk(np.stack([i, j, k], -1).reshape(-1, 3).astype(float), deep=True))
    transform.TransformPoints(points, moved)
    return vtk_to_numpy(moved.GetData()).reshape(*i.shape, 3).copy()


def extent_of(shape):
    return [end for size in shape[2::-1] for end in (0, size - 1)]


def image_of(array, kind=vtk.vtkImageData):
    image = kind()
    image.SetDimensions(array.shape[2::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(array.reshape(-1, *array.shape[3:]), deep=True))
    return image


def voxels(node, segment_id):
    """The world positions of a segment's voxels."""
    labelmap, matrix = slicer.vtkOrientedImageData(), vtk.vtkMatrix4x4()
    node.GetBinaryLabelmapRepresentation(segment_id, labelmap)
    if labelmap.IsEmpty():
        return np.empty((0, 3))
    labelmap.GetImageToWorldMatrix(matrix)
    points = world_points(matrix, labelmap.GetExtent(), node.GetParentTransformNode()).reshape(-1, 3)
    return points[vtk_to_numpy(labelmap.GetPointData().GetScalars()) > 0]


def assert_is_ball(node, segment_id, centre=CENTRE, flat=False):
    points = voxels(node, segment_id)
    assert np.linalg.norm(points.mean(axis=0) - centre) < 0.8
    typical = np.sqrt(((points - centre) ** 2).sum(axis=1).mean() / (1 / 2 if flat else 3 / 5))
    assert abs(typical - RADIUS) < 1.3


class Stage:
    def __init__(self, scene):
        self.scene = scene

    def add(self, class_name, name="", parent=None):
        node = self.scene.AddNewNodeByClass(f"vtkMRML{class_name}Node", name)
        if parent:
            node.SetAndObserveTransformNodeID(parent.GetID())
        return node

    def volume(self, shape=SHAPE, matrix=None, parent=None, lesions=both_balls, edit=None, name="Scan", contrast=200):
        matrix = matrix or centred(shape)
        points = world_points(matrix, extent_of(shape), parent)
        values = (100 + contrast * lesions(points) + np.random.default_rng(0).normal(0, 8, shape)).astype(np.float32)
        values = edit(values) if edit else values
        node = self.add("VectorVolume" if values.ndim == 4 else "ScalarVolume", name, parent)
        node.SetIJKToRASMatrix(matrix)
        node.SetAndObserveImageData(image_of(values))
        return node

    def sequence(self, contrasts=(0, 200, 140)):
        """The browser of a DCE series, and the volume that shows its first phase."""
        sequence, browser = self.add("Sequence", "DCE"), self.add("SequenceBrowser")
        for number, contrast in enumerate(contrasts):
            phase = self.volume(contrast=contrast)
            sequence.SetDataNodeAtValue(phase, str(90 * number))
            self.scene.RemoveNode(phase)
        browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
        return browser, browser.GetProxyNode(sequence)

    def segmentation(self, matrix=None, shape=SHAPE, parent=None):
        node = self.add("Segmentation", "Strokes", parent)
        node.CreateDefaultDisplayNodes()
        geometry = slicer.vtkOrientedImageData()
        geometry.SetExtent(extent_of(shape))
        geometry.SetImageToWorldMatrix(matrix or centred(shape))
        converter = slicer.vtkSegmentationConverter
        description = converter.SerializeImageGeometry(geometry)
        node.GetSegmentation().SetConversionParameter(converter.GetReferenceImageGeometryParameterName(), description)
        return node

    def fill(self, node, segment_id, where, add=False):
        """Set a segment, which is added if need be, to the voxels whose world positions `where` picks."""
        segmentation, converter = node.GetSegmentation(), slicer.vtkSegmentationConverter
        geometry, matrix = slicer.vtkOrientedImageData(), vtk.vtkMatrix4x4()
        description = segmentation.GetConversionParameter(converter.GetReferenceImageGeometryParameterName())
        converter.DeserializeImageGeometry(description, geometry, False)
        geometry.GetImageToWorldMatrix(matrix)
        mask = where(world_points(matrix, geometry.GetExtent(), node.GetParentTransformNode()))
        labelmap = image_of(mask.astype(np.uint8), slicer.vtkOrientedImageData)
        labelmap.SetExtent(geometry.GetExtent())
        labelmap.SetImageToWorldMatrix(matrix)
        if segmentation.GetSegment(segment_id) is None:
            segmentation.AddEmptySegment(segment_id, segment_id)
        logic = slicer.vtkSlicerSegmentationsModuleLogic
        logic.SetBinaryLabelmapToSegment(
            labelmap, node, segment_id, logic.MODE_MERGE_MASK if add else logic.MODE_REPLACE
        )

    def paint(self, node=None, ids=("Lesion", "Background"), **place):
        node = node or self.segmentation()
        for index, segment_id in enumerate(ids):
            self.fill(node, segment_id, lambda points, index=index: strokes_at(points, **place)[index])
        return node

    def box(self, centre=CENTRE, size=(20, 20, 20), parent=None):
        node = self.add("MarkupsROI", "Box", parent)
        node.SetSize(size)
        node.SetCenterWorld(centre)
        return node

    def linear(self):
        transform = vtk.vtkTransform()
        transform.Translate(3, -2, 1)
        transform.RotateWXYZ(25, 0.2, 0.1, 1)
        node = self.add("Transform")
        node.SetMatrixTransformToParent(transform.GetMatrix())
        return node

    def warp(self):
        """Shifts the middle by about 5 mm, and the corners less."""
        source, target = vtk.vtkPoints(), vtk.vtkPoints()
        for corner in np.ndindex(2, 2, 2):
            source.InsertNextPoint(np.array(corner) * 120.0 - 60)
            target.InsertNextPoint(np.array(corner) * 120.0 - 60)
        source.InsertNextPoint(0, 0, 0)
        target.InsertNextPoint(4, -3, 1)
        spline = vtk.vtkThinPlateSplineTransform()
        spline.SetBasisToR()
        spline.SetSourceLandmarks(source)
        spline.SetTargetLandmarks(target)
        node = self.add("Transform")
        node.SetAndObserveTransformToParent(spline)
        return node

    def node_ids(self):
        return {self.scene.GetNthNode(index).GetID() for index in range(self.scene.GetNumberOfNodes())}

    def show(self, volume, views=("Red", "Green")):
        """Put the volume into these slice views, which are added if need be."""
        for name in views:
            if self.scene.GetNodeByID(f"vtkMRMLSliceNode{name}") is None:
                slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(self.scene)
                for kind in ("Slice", "SliceComposite"):
                    node = self.scene.CreateNodeByClass(f"vtkMRML{kind}Node")
                    node.UnRegister(None)
                    node.SetLayoutName(name)
                    self.scene.AddNode(node)
                self.scene.GetNodeByID(f"vtkMRMLSliceNode{name}").SetOrientationToAxial()
            self.scene.GetNodeByID(f"vtkMRMLSliceNode{name}").SetMappedInLayout(True)
            self.scene.GetNodeByID(f"vtkMRMLSliceCompositeNode{name}").SetBackgroundVolumeID(volume.GetID())

    def dab(self, node, segment_id, centre, radius=1.5):
        self.fill(node, segment_id, lambda points: ball(points, centre, radius), add=True)


def voxel_set(node, segment_id):
    return set(map(tuple, voxels(node, segment_id).round(3).tolist()))


def shown(workspace):
    """The voxels of the preview, once it is there."""
    workspace.wait()
    return voxel_set(workspace.preview.overlay.segmentation, "1")


def accepted(workspace):
    """Accept the outline, and give the last lesion's ID."""
    workspace.wait()
    workspace.accept()
    workspace.wait()
    return list(workspace.annotations.lesions)[-1]


def row_of(table, row=0):
    return {table.GetColumnName(column): table.GetCellText(row, column) for column in range(table.GetNumberOfColumns())}
