"""The result lies on the lesion, whatever the grids, transforms and voxels."""

import numpy as np
import pytest
import slicer
import vtk

from lesion_self_train import InputError
from lesion_self_train.image.resample import labels_on
from LesionSelfTrainLib.scene.mrml.rois import RoiDrawing, readRoi
from LesionSelfTrainLib.scene.mrml.volumes import readVolume
from LesionSelfTrainLib.scene.scripting import measure, segment

from .stage import CENTRE, NEIGHBOUR, SHAPE, assert_is_ball, ball, centred, image_of, voxels

IDS = ("Lesion", "Background")


@pytest.mark.parametrize("kind", ["linear", "warp"])
@pytest.mark.parametrize("under", ["volume", "strokes", "box", "output", "volume strokes box output"])
def test_under_a_transform(stage, kind, under):
    parents = dict.fromkeys(under.split(), getattr(stage, kind)())
    volume = stage.volume(parent=parents.get("volume"))
    strokes = stage.paint(stage.segmentation(parent=parents.get("strokes")), thickness=1.5)
    box, output = stage.box(parent=parents.get("box")), stage.segmentation(parent=parents.get("output"))
    assert_is_ball(*segment(volume, strokes, *IDS, box=box, output=output))
    table = measure(volume, output)
    assert [float(table.GetCellText(0, column)) for column in (4, 5, 6)] == pytest.approx(CENTRE, abs=0.8)


@pytest.mark.parametrize(
    ("shape", "spacing", "turn", "across"),
    [
        (SHAPE, (1, 1, 1), (20, 10, 30), 2),
        (SHAPE, (-1, 1, -1), (0, 0, 0), 2),
        ((14, 40, 52), (1, 1, 2.5), (0, 0, 0), 2),
        (SHAPE, (1, 1, 1), (0, 0, 0), 0),
        ((14, 40, 52), (1, 1, 2.5), (0, 0, 0), 1),
    ],
    ids=["oblique", "flipped", "thick", "sagittal strokes", "coronal strokes on thick slices"],
)
def test_any_orientation(stage, shape, spacing, turn, across):
    matrix = centred(shape, spacing, turn)
    strokes = stage.paint(stage.segmentation(matrix, shape), across=across, thickness=abs(spacing[across]))
    assert_is_ball(*segment(stage.volume(shape, matrix), strokes, *IDS))


@pytest.mark.parametrize(
    ("shape", "spacing", "turn"),
    [
        (SHAPE, (1.00001, 1, 0.99999), (0, 0, 1e-4)),
        ((40, 60, 80), (0.6, 0.6, 0.6), (0, 15, 40)),
        ((4, 30, 40), (1,) * 3, (0,) * 3),
    ],
    ids=["rounding", "fine and turned", "a thin slab"],
)
def test_a_segmentation_on_another_grid(stage, shape, spacing, turn):
    strokes = stage.paint(stage.segmentation(centred(shape, spacing, turn), shape))
    before = [voxels(strokes, key) for key in IDS]
    assert_is_ball(*segment(stage.volume(), strokes, *IDS, output=strokes))
    for key, points in zip(IDS, before, strict=True):
        np.testing.assert_allclose(voxels(strokes, key), points, atol=1e-3)


def test_segments_are_read_by_id(stage):
    volume, strokes = stage.volume(), stage.paint()
    plain = voxels(*segment(volume, strokes, *IDS))
    stage.fill(strokes, "Other", lambda points: ball(points, radius=12))
    segmentation = strokes.GetSegmentation()
    assert segmentation.GetLayerIndex("Lesion") == segmentation.GetLayerIndex("Background")
    assert segmentation.GetNumberOfLayers() == 2
    for key, name in zip(IDS, IDS[::-1], strict=True):
        segmentation.GetSegment(key).SetName(name)
    segmentation.SetSegmentIndex("Lesion", 2)
    strokes.GetDisplayNode().SetAllSegmentsVisibility(False)
    np.testing.assert_array_equal(voxels(*segment(volume, strokes, *IDS)), plain)


@pytest.mark.parametrize("with_the_strokes", [False, True])
def test_a_finished_neighbour_is_untouched_and_not_this_lesion(stage, with_the_strokes):
    touching = np.add(CENTRE, (0, 0, 10))
    volume = stage.volume((40, 40, 52), lesions=lambda points: ball(points) | ball(points, touching))
    output = stage.segmentation(shape=(40, 40, 52))
    stage.fill(output, "Done", lambda points: ball(points, touching, 7) & ~ball(points))
    before = voxels(output, "Done")
    _, lesion = segment(volume, stage.paint(output if with_the_strokes else None), *IDS, output=output)
    assert_is_ball(output, lesion)
    np.testing.assert_array_equal(voxels(output, "Done"), before)
    assert not set(map(tuple, before)) & set(map(tuple, voxels(output, lesion)))


def test_the_region_grows_with_the_lesion(stage):
    def rod(points):
        return ball(points * (1, 1, 0), CENTRE * (1, 1, 0)) & (np.abs(points[..., 2]) < 22)

    points = voxels(*segment(stage.volume((64, 40, 52), lesions=rod), stage.paint(), *IDS))
    assert (points[:, 2].min(), points[:, 2].max()) == pytest.approx((-21, 21), abs=2)


def test_lesion_strokes_alone(stage):
    assert_is_ball(*segment(stage.volume(lesions=ball), stage.paint(), "Lesion"))


def test_a_box_alone(stage):
    assert_is_ball(*segment(stage.volume(), box=stage.box(NEIGHBOUR, (18, 18, 18))), NEIGHBOUR)


def with_gaps(values):
    values[::3, ::5, ::7] = np.nan
    return values


def with_padding(values):
    values[:, :, :8] = -3024
    return values.astype(np.int16)


def coloured(values):
    return np.stack([np.full_like(values, 90), values / 2, 255 - values / 2], -1).astype(np.uint8)


@pytest.mark.parametrize("edit", [with_gaps, with_padding, coloured])
def test_odd_voxels(stage, edit):
    assert_is_ball(*segment(stage.volume(edit=edit), stage.paint(), *IDS))


@pytest.mark.parametrize("slices", [1, 2])
def test_a_thin_stack(stage, slices):
    shape, centre = (slices, 40, 52), CENTRE * (1, 1, 0)
    volume = stage.volume(shape, lesions=lambda points: ball(points, centre))
    strokes = stage.paint(stage.segmentation(shape=shape), centre=centre)
    flatBox = stage.box(centre, (24, 24, 0))
    for box in (None, flatBox):
        assert_is_ball(*segment(volume, strokes, *IDS, box=box, window_3d=True), centre, flat=True)


def test_the_engine_gets_the_volumes_own_voxels(stage):
    volume = stage.volume(parent=stage.linear())
    assert np.shares_memory(readVolume(volume, None).array, slicer.util.arrayFromVolume(volume))


def test_a_huge_region_is_refused_before_memory_is_taken(stage):
    volume, strokes = stage.volume(), stage.paint()
    huge = image_of(np.zeros((1, 1, 1), np.uint8))
    huge.SetDimensions(1024, 1024, 600)
    huge.AllocateScalars(huge.GetScalarType(), 1)
    volume.SetAndObserveImageData(huge)
    with pytest.raises(InputError, match="place a smaller box"):
        segment(volume, strokes, *IDS, scope="all")


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("neither lesion strokes nor a box", lambda stage: (stage.volume(), stage.paint(), "", "Background")),
        ("outside the image", lambda stage: (stage.volume((4, 4, 4)), stage.paint(), "Lesion")),
        ("is flat", lambda stage: (stage.volume(edit=np.ones_like), stage.paint(), *IDS)),
        ("is empty", lambda stage: (stage.add("ScalarVolume"), stage.paint(), *IDS)),
        ("no segment with the ID", lambda stage: (stage.volume(), stage.paint(), "Tumour")),
        ("not volume nodes", lambda stage: (None, stage.paint(), *IDS)),
    ],
)
def test_bad_input_leaves_the_scene_unchanged(stage, message, arguments):
    arguments = arguments(stage)
    before = stage.node_ids()
    with pytest.raises(InputError, match=message):
        segment(*arguments)
    assert stage.node_ids() == before


def test_a_segmentation_of_surfaces_keeps_them(stage):
    sphere, vessel, output = vtk.vtkSphereSource(), slicer.vtkSegment(), stage.segmentation()
    sphere.SetCenter(NEIGHBOUR)
    sphere.SetRadius(4)
    sphere.Update()
    vessel.SetName("Vessel")
    vessel.AddRepresentation("Closed surface", sphere.GetOutput())
    output.SetSourceRepresentationToClosedSurface()
    output.GetSegmentation().AddSegment(vessel, "Vessel")
    before = sphere.GetOutput().GetMTime()
    assert_is_ball(*segment(stage.volume(), stage.paint(), *IDS, output=output))
    assert output.GetSegmentation().GetSourceRepresentationName() == "Closed surface"
    assert output.GetClosedSurfaceInternalRepresentation("Vessel").GetMTime() == before


@pytest.mark.parametrize("turn", [(0, 0, 0), (20, 10, 30)], ids=["axial", "oblique"])
def test_two_corners_on_a_slice_give_a_box_one_slice_deep(stage, turn):
    matrix = centred(spacing=(1, 1, 2.5), turn=turn)
    volume = stage.volume(matrix=matrix)
    stage.show(volume)
    stage.scene.GetNodeByID("vtkMRMLSliceNodeRed").GetSliceToRAS().DeepCopy(centred((1, 1, 1), turn=turn))
    drawing = RoiDrawing(volume)
    for corner in ((9.6, 12.6, 14, 1), (27.4, 30.4, 14, 1)):
        drawing.node.AddControlPoint(matrix.MultiplyPoint(corner)[:3])
    drawing.finish()
    grid = readVolume(volume, None).grid
    inside = np.argwhere(labels_on(grid, readRoi(drawing.node).mask(grid, None)))
    assert (inside.min(axis=0).tolist(), inside.max(axis=0).tolist()) == ([14, 13, 10], [14, 30, 27])


@pytest.mark.parametrize("height", [0, 0.5], ids=["on a slice", "between two"])
@pytest.mark.parametrize("warped", [False, True])
def test_a_flat_box_is_no_wall_across_its_slice(stage, height, warped):
    volume, strokes = stage.volume(parent=stage.warp() if warped else None), stage.segmentation()
    box = stage.box(np.add(CENTRE, (0, 0, height)), (18, 18, 1))
    stage.dab(strokes, "Lesion", np.add(CENTRE, (0, 0, 3)), 1)
    assert_is_ball(*segment(volume, box=box))
    assert_is_ball(*segment(volume, strokes, "Lesion", box=box))
