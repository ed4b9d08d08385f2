"""The Segment Editor effect's decisions, on the editor's own logic."""

import numpy as np
import pytest
import slicer

from LesionSelfTrainLib.scene.editing import Editing
from LesionSelfTrainLib.scene.jobs import yieldToWorkers
from LesionSelfTrainLib.scene.mrml.segments import readSegments

from .stage import CENTRE, NEIGHBOUR, assert_is_ball, ball, voxel_set, voxels


@pytest.fixture
def editor(stage):
    logic, node = slicer.vtkSlicerSegmentEditorLogic(), stage.add("SegmentEditor")
    logic.SetMRMLScene(stage.scene)
    logic.SetSegmentEditorNode(node)
    logic.SetSegmentationNode(stage.segmentation())
    logic.SetSourceVolumeNode(stage.volume())
    return logic


def previewed(stage, editor):
    """Strokes in two new segments, the second still selected."""
    stage.paint(editor.GetSegmentationNode(), ids=("First", "Second"))
    editor.SetCurrentSegmentID("Second")
    editing = Editing(stage.scene, editor.GetSegmentEditorNode, editor.SaveStateForUndo)
    editing.suggestSegments()
    editing.preview.update()
    return settled(editing)


def settled(editing):
    editing.poll()
    while editing.job:
        yieldToWorkers(1)
        editing.poll()
    return editing


def test_apply_is_one_undo_step(stage, editor):
    editing, node = previewed(stage, editor), editor.GetSegmentationNode()
    strokes = {key: voxels(node, key) for key in ("First", "Second")}
    editing.apply()
    assert_is_ball(node, "First")
    assert readSegments(node, None)["First"].isFinished
    assert stage.scene.GetFirstNodeByName("Lesion preview") is None
    np.testing.assert_array_equal(voxels(node, "Second"), strokes["Second"])
    editor.Undo()
    np.testing.assert_array_equal(voxels(node, "First"), strokes["First"])
    assert not editor.CanUndo()


def test_a_finished_structure_is_not_taken_for_strokes(stage, editor):
    node = editor.GetSegmentationNode()
    stage.fill(node, "Done", lambda points: ball(points, NEIGHBOUR))
    stage.paint(node, ids=("New",))
    editor.SetCurrentSegmentID("New")
    editing = Editing(stage.scene, editor.GetSegmentEditorNode, editor.SaveStateForUndo)
    editing.suggestSegments()
    assert (editing.lesionId, editing.backgroundId) == ("New", "")
    assert [segment.name for segment in editing.prompt().others] == ["Done"]


@pytest.mark.parametrize(
    ("overwrite", "organ_keeps_lesion"), [("OverwriteAllSegments", False), ("OverwriteNone", True)]
)
def test_a_lesion_in_an_organ_obeys_masking_and_overlap(stage, editor, overwrite, organ_keeps_lesion):
    node, settings = editor.GetSegmentationNode(), editor.GetSegmentEditorNode()
    stage.fill(node, "Organ", lambda points: ball(points, radius=14) & (points[..., 0] < CENTRE[0] + 4.5))
    editing = previewed(stage, editor)
    settings.SetOverwriteMode(getattr(settings, overwrite))
    settings.SetMaskSegmentID("Organ")
    settings.SetMaskMode(node.EditAllowedInsideSingleSegment)
    shown = voxels(settled(editing).preview.overlay.segmentation, "1")
    editing.apply()
    lesion = voxels(node, "First")
    assert set(map(tuple, lesion)) == set(map(tuple, shown))
    assert len(lesion) > 500
    assert lesion[:, 0].max() == CENTRE[0] + 4
    assert ball(voxels(node, "Organ"), radius=3).any() == organ_keeps_lesion


def test_the_intensity_range_is_obeyed(stage, editor):
    editing, settings = previewed(stage, editor), editor.GetSegmentEditorNode()
    whole = editing.preview.outline.lesion().array.sum()
    settings.SetSourceVolumeIntensityMaskRange(300, 400)
    settings.SetSourceVolumeIntensityMask(True)
    shown = set(map(tuple, voxels(settled(editing).preview.overlay.segmentation, "1")))
    strokes = set(map(tuple, voxels(editor.GetSegmentationNode(), "First")))
    editing.apply()
    assert set(map(tuple, voxels(editor.GetSegmentationNode(), "First"))) == shown | strokes
    assert 0.3 < len(shown) / whole < 0.7


def test_the_preview_ends_with_its_segment(stage, editor):
    editing = previewed(stage, editor)
    editor.GetSegmentationNode().RemoveSegment("First")
    assert not settled(editing).preview.active
    assert stage.scene.GetFirstNodeByName("Lesion preview") is None


def test_the_editors_undo_gives_back_the_outline_before(stage, editor):
    editing = previewed(stage, editor)
    first = voxel_set(editing.preview.overlay.segmentation, "1")
    editor.SaveStateForUndo()
    stage.dab(editor.GetSegmentationNode(), "Second", np.add(CENTRE, (5, 0, 0)))
    corrected = voxel_set(settled(editing).preview.overlay.segmentation, "1")
    assert corrected != first
    editor.Undo()
    assert voxel_set(settled(editing).preview.overlay.segmentation, "1") == first
    editor.Redo()
    assert voxel_set(settled(editing).preview.overlay.segmentation, "1") == corrected


def test_further_volumes_are_channels(stage, editor):
    editing = previewed(stage, editor)
    editing.further = [stage.volume(contrast=-50, name="T2")]
    assert len(editing.preview.outliner.images(settled(editing).prompt().images).channels()) == 2
    assert_is_ball(editing.preview.overlay.segmentation, "1")


def test_refine_fits_the_selected_segment_in_one_undo_step(stage, editor):
    node = editor.GetSegmentationNode()
    stage.fill(node, "Rough", lambda points: ball(points, np.add(CENTRE, (0, 2.5, 0)), 7))
    stage.fill(node, "Done", lambda points: ball(points, NEIGHBOUR))
    before = [voxel_set(node, key) for key in ("Rough", "Done")]
    editor.SetCurrentSegmentID("Rough")
    editing = Editing(stage.scene, editor.GetSegmentEditorNode, editor.SaveStateForUndo)
    editing.refine()
    settled(editing)
    assert_is_ball(node, "Rough")
    assert voxel_set(node, "Done") == before[1]
    editor.Undo()
    assert [voxel_set(node, key) for key in ("Rough", "Done")] == before
