"""Lesions are followed from an earlier exam in the scene, and the table of changes follows the user's edits."""

import numpy as np
import pytest

from lesion_self_train import InputError
from LesionSelfTrainLib.scene import lesions
from LesionSelfTrainLib.scene.followup import followUp
from LesionSelfTrainLib.scene.workspace import Workspace

from .stage import CENTRE, NEIGHBOUR, ball, centred, extent_of, row_of, voxel_set, voxels, world_points
from .test_saving import reopened

SHAPE, SHIFT, NEW = (40, 64, 64), np.array([3.0, -2, 1]), np.array([0.0, 17, 1])
GROWN = 7.0  # mm, from 6


def exam(stage, name, where, shift):
    """A body with three organs, so that there is something to align."""
    points = world_points(centred(SHAPE), extent_of(SHAPE)) - shift
    organs = [((-14, -16, 4), 7), ((12, -18, -6), 5), ((18, 12, 8), 4)]
    body = 150 * ball(points * (1, 1, 1.7), 0, 28) - 90 * sum(ball(points, *organ) for organ in organs)
    return stage.volume(SHAPE, lesions=lambda at: where(at - shift), edit=lambda v: v + body.astype("f"), name=name)


def outline(stage, workspace, **masks):
    workspace.case.useLesions(stage.segmentation(shape=SHAPE))
    for key, where in masks.items():
        stage.fill(workspace.case.lesions, key, where)
    workspace.wait()


def changes(workspace):
    workspace.wait()
    return {row[0]: row[-2:] for row in workspace.overview()[1]}


@pytest.fixture
def workspace(stage):
    """On the later exam, in which A has grown, B is gone and another lesion is new."""
    workspace = Workspace(stage.scene)
    workspace.choose(exam(stage, "Earlier", lambda at: ball(at) | ball(at, NEIGHBOUR, 4), 0))
    outline(stage, workspace, A=ball, B=lambda at: ball(at, NEIGHBOUR, 4))
    workspace.choose(exam(stage, "Later", lambda at: ball(at, radius=GROWN) | ball(at, NEW, 4), SHIFT))
    yield workspace
    workspace.reset()


def test_lesions_are_carried_over_and_their_changes_stay_true(stage, workspace, tmp_path):
    followUp(workspace, stage.scene.GetFirstNodeByName("Earlier"))
    found = changes(workspace)
    assert found["B"][0] == "gone"
    assert voxels(workspace.case.lesions, "A").mean(axis=0) == pytest.approx(CENTRE + SHIFT, abs=0.5)
    assert float(row_of(workspace.case.changes)["volume_change_pct"]) == pytest.approx(100 * (7 / 6) ** 3 - 100, abs=15)
    assert changes(reopened(workspace, tmp_path / "scene.mrb")) == found

    stage.fill(workspace.case.lesions, "A", lambda at: ball(at - SHIFT))
    workspace.change(lambda each: lesions.renamed(each, "A", "Index"))
    assert changes(workspace)["Index"] == ["+0 %", "+0 %"]
    workspace.change(lambda each: lesions.deleted(each, ["A"]))
    assert changes(workspace)["A"][0] == "gone"


def test_lesions_that_are_outlined_already_are_only_paired(stage, workspace):
    outline(stage, workspace, Second=lambda at: ball(at - SHIFT, NEW, 4), First=lambda at: ball(at - SHIFT, radius=5))
    before = voxel_set(workspace.case.lesions, "First")
    followUp(workspace, stage.scene.GetFirstNodeByName("Earlier"))
    assert [cells[0] for cells in changes(workspace).values()] == [
        f"{100 * len(before) / 925 - 100:+.0f} %",
        "new",
        "gone",
    ]
    assert voxel_set(workspace.case.lesions, "A") == before
    workspace.undo()
    assert list(changes(workspace)) == ["Second", "First"]
    assert workspace.case.changes is None


def test_an_exam_without_lesions_or_the_exam_itself_is_refused(stage, workspace):
    for volume, message in ((stage.volume(name="Bare"), "Bare has no lesions"), (workspace.case.volume, "no earlier")):
        with pytest.raises(InputError, match=message):
            followUp(workspace, volume)
