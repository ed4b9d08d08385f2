"""Files that Slicer's own code writes, and files that it must open."""

from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_images, read_scan
from lesion_self_train.files.masks import read_mask
from lesion_self_train.files.strokes import read_strokes
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume

slicer = pytest.importorskip("slicer", reason="slicer-core is not installed")
vtk = pytest.importorskip("vtk")
numpy_support = pytest.importorskip("vtk.util.numpy_support")

TO_RAS = np.array([-1, -1, 1])

voxels = sitk.GetArrayFromImage


@pytest.fixture
def scene():
    return slicer.vtkMRMLScene()


def storage_for(scene, kind, path):
    storage = scene.AddNode(kind())
    storage.SetFileName(str(Path(path).absolute()))
    return storage


def save_segments(scene, path, like, masks, shared_layers=False):
    """Each segment is cropped to its voxels, as the Segment Editor leaves it."""
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    for name, mask in masks.items():
        labelmap = slicer.vtkOrientedImageData()
        labelmap.SetDirections(np.diag(TO_RAS).tolist())
        labelmap.SetSpacing(like.GetSpacing())
        labelmap.SetOrigin(like.GetOrigin() * TO_RAS)
        if mask.any():
            first, last = np.argwhere(mask).min(axis=0), np.argwhere(mask).max(axis=0)
            labelmap.SetExtent(np.column_stack([first, last])[::-1].ravel().tolist())
            cropped = mask[tuple(map(slice, first, last + 1))].astype(np.uint8)
            labelmap.GetPointData().SetScalars(numpy_support.numpy_to_vtk(cropped.ravel(), deep=True))
        segment = slicer.vtkSegment()
        segment.SetName(name)
        segment.AddRepresentation("Binary labelmap", labelmap)
        node.GetSegmentation().AddSegment(segment)
    if shared_layers:
        node.GetSegmentation().CollapseBinaryLabelmaps(False)
    assert storage_for(scene, slicer.vtkMRMLSegmentationStorageNode, path).WriteData(node)


def on_grid_of(image, labels):
    return labels_on(Volume.of(image).grid, Volume.of(labels))


@pytest.mark.parametrize("shared_layers", [False, True])
def test_segments_are_found_by_name_in_any_order_case_and_layer(scene, case, shared_layers):
    strokes = voxels(case.strokes)
    strokes[2, 4, 6:9] = 3
    finished = np.zeros_like(strokes, bool)
    finished[9:11, 20:23, 25:28] = True
    masks = {
        "BACKGROUND": strokes == 2,
        "Result": voxels(case.truth) > 0,
        "Gefäß": strokes == 3,
        "Unused": strokes == 9,
        "Lesion 1": finished,
        " lesion": strokes == 1,
    }
    save_segments(scene, "a.seg.nrrd", case.image, masks, shared_layers)
    stored = sitk.ReadImage("a.seg.nrrd")
    assert stored.GetNumberOfComponentsPerPixel() > 1
    assert stored.GetNumberOfPixels() < case.image.GetNumberOfPixels()
    with pytest.raises(InputError, match="say with --lesion which are strokes"):
        read_strokes("a.seg.nrrd")
    read = read_strokes("a.seg.nrrd", lesion=["Lesion"])
    np.testing.assert_array_equal(on_grid_of(case.image, read.labels), strokes)
    assert read.tissues == {3: "Gefäß"}


def test_an_organ_that_the_strokes_were_cut_out_of_is_no_tissue_class(scene, case, cli, dice):
    strokes = voxels(case.strokes)
    cyst = np.zeros_like(strokes, bool)
    cyst[2, 22:, :6] = True
    masks = {"Liver": (voxels(case.roi) > 0) & (strokes == 0) & ~cyst, "Cyst": cyst}
    save_segments(scene, "a.seg.nrrd", case.image, masks | {"Lesion": strokes == 1, "Background": strokes == 2}, True)
    sitk.WriteImage(case.image, "image.nrrd")
    cli("segment", "image.nrrd", "--seeds", "a.seg.nrrd", "-o", "out.nrrd")
    assert dice("out.nrrd", case.truth) > 0.8
    assert read_strokes("a.seg.nrrd").tissues == {3: "Cyst"}


def test_segments_with_other_names_are_asked_about_and_can_be_chosen(scene, case):
    strokes = voxels(case.strokes)
    save_segments(scene, "a.seg.nrrd", case.image, {"Segment_1": strokes == 2, "Tumor": strokes == 1}, True)
    with pytest.raises(InputError, match="'Segment_1', 'Tumor' but no 'Lesion'"):
        read_strokes("a.seg.nrrd")
    read = read_strokes("a.seg.nrrd", lesion=["tumor"], background=["segment_1"])
    np.testing.assert_array_equal(on_grid_of(case.image, read.labels), strokes)
    mask = read_mask("a.seg.nrrd")
    np.testing.assert_array_equal(on_grid_of(case.image, mask), strokes > 0)


def test_a_segmentation_with_nothing_painted_is_refused(scene, case, refusal):
    sitk.WriteImage(case.image, "image.nrrd")
    save_segments(scene, "a.seg.nrrd", case.image, {"Lesion": np.zeros((1, 1, 1))})
    assert "neither lesion strokes" in refusal("segment", "image.nrrd", "--seeds", "a.seg.nrrd", "-o", "out.nrrd")


@pytest.mark.parametrize(
    "system", [slicer.vtkMRMLStorageNode.CoordinateSystemLPS, slicer.vtkMRMLStorageNode.CoordinateSystemRAS]
)
def test_a_rotated_box_holds_the_voxels_that_slicer_says_it_does(scene, case, system):
    box, turn = scene.AddNode(slicer.vtkMRMLMarkupsROINode()), vtk.vtkTransform()
    box.SetCenter(0, 0, 0)
    box.SetSize(21, 9, 13)
    turn.Translate(23.2, -23.1, 112.3)
    turn.RotateWXYZ(40, 1, 2, 3)
    box.ApplyTransform(turn)
    storage = storage_for(scene, slicer.vtkMRMLMarkupsROIJsonStorageNode, "a.mrk.json")
    storage.SetCoordinateSystem(system)
    assert storage.WriteData(box)
    grid = Volume.of(case.image).grid
    points = grid.world_points(list(np.ndindex(grid.shape))) * TO_RAS
    expected = np.reshape([box.IsPointInROIWorld(point) for point in points], grid.shape)
    assert expected.sum() == pytest.approx(21 * 9 * 13 / 2, rel=0.05)
    np.testing.assert_array_equal(on_grid_of(case.image, read_mask("a.mrk.json")), expected)


@pytest.mark.parametrize("slices", [slice(None), slice(6, 7)])
def test_slicer_opens_a_result_with_its_names_colours_and_position(scene, case, cli, slices):
    image, strokes = case.image[:, :, slices], voxels(case.strokes)
    strokes[6, 3] *= 2
    sitk.WriteImage(image, "image.nrrd")
    save_segments(
        scene, "a.seg.nrrd", case.image, {"Lesion": strokes == 1, "Background": strokes == 2, "Gefäß": strokes == 4}
    )
    cli("segment", "image.nrrd", "--seeds", "a.seg.nrrd", "-o", "out.seg.nrrd", "--labels", "labels.nrrd")
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    assert storage_for(scene, slicer.vtkMRMLSegmentationStorageNode, "out.seg.nrrd").ReadData(node)
    segmentation = node.GetSegmentation()
    lesion, tissue = map(segmentation.GetSegment, segmentation.GetSegmentIDs())
    assert (lesion.GetName(), tissue.GetName()) == ("Lesion", "Gefäß")
    assert lesion.GetColor() == pytest.approx((0.4, 0.85, 0.45))
    assert tissue.GetColor() == pytest.approx((0.34, 0.71, 0.91))
    assert "SCT^4147007^Mass" in lesion.GetTerminology()
    labels = Volume.of(sitk.ReadImage("labels.nrrd"))
    for segment, label in ((lesion, 1), (tissue, 3)):
        labelmap, to_world = segment.GetRepresentation("Binary labelmap"), vtk.vtkMatrix4x4()
        labelmap.GetImageToWorldMatrix(to_world)
        values = numpy_support.vtk_to_numpy(labelmap.GetPointData().GetScalars()).reshape(
            labelmap.GetDimensions()[::-1]
        )
        indices = np.argwhere(values == segment.GetLabelValue())[:, ::-1] + labelmap.GetExtent()[::2]
        points = np.array([to_world.MultiplyPoint([*index, 1])[:3] for index in indices])
        np.testing.assert_allclose(points * TO_RAS, labels.grid.world_points(np.argwhere(labels.array == label)))
    np.testing.assert_array_equal(voxels(read_mask("out.seg.nrrd")), labels.array == 1)


def test_a_batch_never_overwrites_a_result_that_slicer_saved_again(scene, cli, write_case):
    write_case(Path("cases/a"))
    cli("batch", "cases", "-o", "out")
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    storage = storage_for(scene, slicer.vtkMRMLSegmentationStorageNode, "out/a.seg.nrrd")
    assert storage.ReadData(node)
    assert storage.WriteData(node)
    corrected = Path("out/a.seg.nrrd").read_bytes()
    assert "1 edited" in cli("batch", "cases", "-o", "out", "--no-fill-holes").out
    assert Path("out/a.seg.nrrd").read_bytes() == corrected


def test_a_sequence_gives_its_phases(scene, case):
    sequence = scene.AddNode(slicer.vtkMRMLSequenceNode())
    sequence.SetIndexUnit("min")
    for time in range(3):
        volume, image = slicer.vtkMRMLScalarVolumeNode(), vtk.vtkImageData()
        image.SetDimensions(case.image.GetSize())
        image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(voxels(case.image).ravel() >> time, deep=True))
        volume.SetAndObserveImageData(image)
        volume.SetOrigin(4, 5, 6)
        sequence.SetDataNodeAtValue(volume, str(1.5 * time))
    assert storage_for(scene, slicer.vtkMRMLVolumeSequenceStorageNode, "a.seq.nrrd").WriteData(sequence)
    (last,) = read_images(["a.seq.nrrd"], channels=[3])
    np.testing.assert_array_equal(voxels(last), voxels(case.image) >> 2)
    assert last.GetOrigin() == (-4, -5, 6)
    assert [each.time for each in read_scan(["a.seq.nrrd"]).acquisitions] == [0, 90, 180]
