"""One lesion after another, one patient after another, and back again."""

import json
import locale

import numpy as np
import pytest

from lesion_self_train import InputError, Settings
from LesionSelfTrainLib.scene.accept import clearStrokes
from LesionSelfTrainLib.scene.exam import Exam
from LesionSelfTrainLib.scene.segments import markAsFinishedLesion, segmentsOf

from .stage import BALL_ML, CENTRE, NEIGHBOUR, assert_is_ball, ball, voxels


def accepted(workspace):
    workspace.segment()
    workspace.wait()
    lesion = workspace.accept()
    workspace.wait()
    return lesion


def test_accept_and_go_on(stage, workspace):
    exam, first = workspace.exam, accepted(workspace)
    before = voxels(exam.lesions, first)
    assert not voxels(exam.strokes, "Lesion").size
    assert "next lesion" in workspace.status()
    stage.paint(exam.strokes, centre=NEIGHBOUR)
    workspace.wait()
    second = workspace.accept()
    workspace.wait()
    np.testing.assert_array_equal(voxels(exam.lesions, first), before)
    assert_is_ball(exam.lesions, second, NEIGHBOUR)
    assert [segment.GetName() for segment in segmentsOf(exam.lesions).values()] == ["Lesion 1", "Lesion 2"]
    assert "SCT^4147007^Mass" in segmentsOf(exam.lesions)[first].GetTerminology()
    assert exam.table.GetCellText(2, 0) == "Total: 2 lesions"
    assert float(exam.table.GetCellText(2, 1)) == pytest.approx(2 * BALL_ML, rel=0.3)
    assert workspace.positionOf(1) == pytest.approx(NEIGHBOUR, abs=0.8)


def test_strokes_on_an_accepted_lesion_are_refused(stage, workspace):
    accepted(workspace)
    stage.paint(workspace.exam.strokes)
    workspace.wait()
    assert "lie in a finished segment" in workspace.status()


def test_strokes_box_and_threshold_can_be_returned_to(stage, workspace):
    exam = workspace.exam
    exam.box, exam.threshold = stage.box(size=(24, 24, 24)), 0.6
    box, strokes = exam.box, voxels(exam.strokes, "Background")
    lesion = accepted(workspace)
    before = voxels(exam.lesions, lesion)
    assert (exam.box, exam.threshold) == (None, 0.5)
    workspace.revise(0)
    assert (exam.box, exam.threshold) == (box, 0.6)
    np.testing.assert_array_equal(voxels(exam.strokes, "Background"), strokes)
    clearStrokes(exam)
    np.testing.assert_array_equal(voxels(exam.lesions, lesion), before)
    assert exam.lesions.GetDisplayNode().GetSegmentVisibility(lesion)
    workspace.revise(0)
    stage.fill(exam.strokes, "Background", lambda points: ball(points, np.add(CENTRE, (5, 0, 0)), 1.5), add=True)
    assert accepted(workspace) == lesion
    assert len(segmentsOf(exam.lesions)) == 1
    assert len(segmentsOf(exam.archive)) == 2
    assert not ball(voxels(exam.lesions, lesion), np.add(CENTRE, (5, 0, 0)), 1.5).any()


def test_returning_never_overwrites_strokes(stage, workspace):
    accepted(workspace)
    stage.paint(workspace.exam.strokes, centre=NEIGHBOUR)
    with pytest.raises(InputError, match="accept or clear them first"):
        workspace.revise(0)


def test_the_table_follows_edits_to_the_lesions(stage, workspace):
    exam, lesion = workspace.exam, accepted(workspace)
    stage.fill(exam.lesions, lesion, lambda points: ball(points, radius=1))
    segmentsOf(exam.lesions)[lesion].SetName("=Herd")
    workspace.wait()
    assert [exam.table.GetCellText(0, column) for column in range(4)] == ["1. =Herd", "0.007", "3.0", "3.0"]
    exam.lesions.RemoveSegment(lesion)
    workspace.wait()
    assert exam.table.GetCellText(0, 0) == "Total: 0 lesions"


def test_each_volume_keeps_its_own_strokes(stage, workspace):
    first = workspace.exam
    workspace.choose(stage.volume(name="Next"))
    assert workspace.exam.strokes is None
    assert not first.strokes.GetDisplayVisibility()
    with pytest.raises(InputError, match="neither lesion strokes nor a box"):
        workspace.segment()
    workspace.choose(first.volume)
    assert workspace.exam == first
    assert first.strokes.GetDisplayVisibility()


def test_a_deleted_volume_takes_its_exam_along(stage, workspace):
    stage.scene.RemoveNode(workspace.exam.volume)
    workspace.poll()
    assert Exam.all(stage.scene) == []


@pytest.mark.parametrize(
    ("names", "parts"),
    [(("a", "b"), ("a", "b")), (("background", "x"), ("x", "background"))],
)
def test_existing_strokes_find_their_parts(stage, workspace, names, parts):
    workspace.exam.useStrokes(stage.paint(ids=names))
    assert (workspace.exam.lesionId, workspace.exam.backgroundId) == parts


def test_a_finished_structure_beside_the_strokes_is_never_cleared(stage, workspace):
    strokes = stage.segmentation()
    stage.fill(strokes, "Lesion", lambda points: ball(points, NEIGHBOUR))
    before = voxels(strokes, "Lesion")
    workspace.exam.useStrokes(stage.paint(strokes, ids=("a",)))
    workspace.exam.prepareStrokes()
    lesion = accepted(workspace)
    assert_is_ball(workspace.exam.lesions, lesion)
    np.testing.assert_array_equal(voxels(strokes, "Lesion"), before)


def test_a_lesion_that_the_effect_finished_is_not_taken_for_strokes(stage, workspace):
    strokes = stage.segmentation()
    stage.fill(strokes, "Lesion", lambda points: ball(points, NEIGHBOUR))
    markAsFinishedLesion(segmentsOf(strokes)["Lesion"])
    before = voxels(strokes, "Lesion")
    workspace.exam.useStrokes(stage.paint(strokes, ids=("a", "Background")))
    lesion = accepted(workspace)
    assert_is_ball(workspace.exam.lesions, lesion)
    np.testing.assert_array_equal(voxels(strokes, "Lesion"), before)


@pytest.fixture(params=["C", "de_DE.UTF-8"])
def numbers_locale(request):
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, request.param)
    except locale.Error:
        pytest.skip(f"The locale {request.param} is not installed")
    yield
    locale.setlocale(locale.LC_NUMERIC, before)


@pytest.mark.usefixtures("numbers_locale")
def test_a_saved_scene_comes_back(stage, workspace, tmp_path):
    folder = tmp_path / "Prüfung 病变"
    folder.mkdir()
    workspace.exam.volume.SetName("Müller; 乳房")
    workspace.options.change(confidence=0.85, fill_holes=False)
    workspace.options.modelPath = str(folder / 'a:b;"c".json')
    workspace.exam.box = stage.box(size=(24.5, 24, 24))
    lesion = accepted(workspace)
    assert stage.scene.WriteToMRB(str(folder / "no strokes.mrb"))
    assert stage.scene.ReadFromMRB(str(folder / "no strokes.mrb"), True)
    stage.paint(workspace.exam.strokes, centre=NEIGHBOUR)
    workspace.wait()
    before = workspace.status(), workspace.rows, workspace.options.settings, workspace.options.modelPath
    assert stage.scene.WriteToMRB(str(folder / "scene.mrb"))
    stage.scene.Clear(False)
    workspace.poll()
    assert stage.scene.ReadFromMRB(str(folder / "scene.mrb"), True)
    assert stage.scene.GetFirstNodeByName("Lesion preview") is None
    workspace.wait()
    assert (workspace.status(), workspace.rows, workspace.options.settings, workspace.options.modelPath) == before
    assert workspace.exam.volume.GetName() == "Müller; 乳房"
    assert_is_ball(workspace.exam.lesions, lesion)
    clearStrokes(workspace.exam)
    workspace.revise(0)
    assert workspace.exam.box.GetSize() == pytest.approx((24.5, 24, 24))


def test_settings_of_another_release_give_way_to_defaults(workspace):
    workspace.options.node.SetParameter("changedSettings", json.dumps({"gone": 1, "method": "gone", "window": 7}))
    assert workspace.options.settings == Settings(window=7)


def test_a_newer_scene_format_is_refused(workspace):
    assert workspace.options.node.GetParameter("formatVersion") == "1"
    workspace.options.formatVersion = 2
    workspace.poll()
    assert "update the extension" in workspace.status()
