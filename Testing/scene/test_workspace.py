"""One lesion after another, and one patient after another."""

import numpy as np
import pytest

from lesion_self_train import InputError
from LesionSelfTrainLib.scene.case import Case
from LesionSelfTrainLib.scene.mrml.segments import describe, readSegments, segmentsOf
from LesionSelfTrainLib.scene.storage import prepareSeeds

from .stage import BALL_ML, NEIGHBOUR, accepted, assert_is_ball, ball, shown, voxels


def test_accept_and_go_on(stage, workspace):
    case, first = workspace.case, accepted(workspace)
    before = voxels(case.lesions, first)
    assert not voxels(case.seeds, "Lesion").size
    assert "next lesion" in workspace.status()
    stage.paint(case.seeds, centre=NEIGHBOUR)
    second = accepted(workspace)
    np.testing.assert_array_equal(voxels(case.lesions, first), before)
    assert_is_ball(case.lesions, second, NEIGHBOUR)
    assert [segment.GetName() for segment in segmentsOf(case.lesions).values()] == ["Lesion 1", "Lesion 2"]
    assert case.table.GetCellText(2, 0) == "Total: 2 lesions"
    assert float(case.table.GetCellText(2, 1)) == pytest.approx(2 * BALL_ML, rel=0.3)


def test_strokes_on_an_accepted_lesion_are_refused(stage, workspace):
    accepted(workspace)
    stage.paint(workspace.case.seeds)
    workspace.wait()
    assert "lie in a finished lesion" in workspace.status()


def test_the_table_follows_edits_to_the_lesions(stage, workspace):
    case, lesion = workspace.case, accepted(workspace)
    stage.fill(case.lesions, lesion, lambda points: ball(points, radius=1))
    segmentsOf(case.lesions)[lesion].SetName("=Herd")
    workspace.wait()
    assert [case.table.GetCellText(0, column) for column in range(4)] == ["'=Herd", "0.007", "3.0", "3.0"]
    case.lesions.RemoveSegment(lesion)
    workspace.wait()
    assert case.table.GetCellText(0, 0) == "Total: 0 lesions"


def test_the_workspace_follows_the_patient_in_the_views(stage, workspace):
    first, lesion = workspace.case, accepted(workspace)
    before, second = voxels(first.lesions, lesion), stage.volume(name="Next")
    stage.show(second)
    workspace.followViews()
    assert workspace.case.volume is second
    assert not any(node.GetDisplayVisibility() for node in (first.seeds, first.lesions))
    prepareSeeds(workspace.case)
    stage.paint(workspace.case.seeds)
    accepted(workspace)
    assert len(segmentsOf(first.lesions)) == len(segmentsOf(workspace.case.lesions)) == 1
    np.testing.assert_array_equal(voxels(first.lesions, lesion), before)
    with pytest.raises(InputError, match="belongs to Scan"):
        workspace.case.useLesions(first.lesions)


def test_drawings_keep_out_of_a_view_that_shows_another_patient(stage, workspace):
    case, _ = workspace.case, accepted(workspace)
    stage.show(case.volume)
    stage.show(stage.volume(name="Next"), ["Green"])
    workspace.followViews()
    assert workspace.case == case
    for display in (case.seeds.GetDisplayNode(), case.lesions.GetDisplayNode()):
        assert [display.IsDisplayableInView(f"vtkMRMLSliceNode{name}") for name in ("Red", "Green")] == [True, False]
    stage.show(case.volume)
    workspace.followViews()
    assert case.lesions.GetDisplayNode().IsDisplayableInView("vtkMRMLSliceNodeGreen")


def test_an_outline_that_is_left_is_told_and_waits(stage, workspace):
    first = workspace.case
    workspace.wait()
    stage.dab(first.seeds, "Background", (-3, 2, 1))
    before = shown(workspace)
    workspace.choose(stage.volume(name="Next"))
    assert "Scan is not accepted yet" in workspace.status()
    workspace.choose(first.volume)
    assert shown(workspace) == before


def test_a_patient_that_was_only_looked_at_leaves_no_node(stage, workspace):
    first, second = workspace.case.volume, stage.volume(name="Next")
    workspace.wait()
    count = stage.scene.GetNumberOfNodes()
    workspace.choose(second)
    prepareSeeds(workspace.case)
    workspace.choose(first)
    workspace.wait()
    assert stage.scene.GetNumberOfNodes() == count


def test_a_deleted_volume_takes_its_case_along(stage, workspace):
    stage.scene.RemoveNode(workspace.case.volume)
    workspace.poll()
    assert Case.all(stage.scene) == []


@pytest.mark.parametrize(
    ("names", "parts"),
    [(("a", "b"), ("a", "b")), (("background", "x"), ("x", "background"))],
)
def test_existing_strokes_find_their_parts(stage, workspace, names, parts):
    workspace.case.useSeeds(stage.paint(ids=names))
    assert (workspace.case.lesionId, workspace.case.backgroundId) == parts


def test_a_finished_structure_beside_the_strokes_is_never_cleared(stage, workspace):
    strokes = stage.segmentation()
    stage.fill(strokes, "Lesion", lambda points: ball(points, NEIGHBOUR))
    before = voxels(strokes, "Lesion")
    workspace.case.useSeeds(stage.paint(strokes, ids=("a",)))
    prepareSeeds(workspace.case)
    lesion = accepted(workspace)
    assert_is_ball(workspace.case.lesions, lesion)
    np.testing.assert_array_equal(voxels(strokes, "Lesion"), before)


def test_a_lesion_that_the_effect_finished_is_not_taken_for_strokes(stage, workspace):
    strokes = stage.segmentation()
    stage.fill(strokes, "Lesion", lambda points: ball(points, NEIGHBOUR))
    describe(segmentsOf(strokes)["Lesion"], readSegments(strokes, None)["Lesion"].asLesion())
    before = voxels(strokes, "Lesion")
    workspace.case.useSeeds(stage.paint(strokes, ids=("a", "Background")))
    lesion = accepted(workspace)
    assert_is_ball(workspace.case.lesions, lesion)
    np.testing.assert_array_equal(voxels(strokes, "Lesion"), before)
