"""Edit, rename, delete, split and merge accepted lesions, and undo each."""

import numpy as np
import pytest

from lesion_self_train import InputError
from LesionSelfTrainLib.scene import lesions
from LesionSelfTrainLib.scene.annotations import Annotations
from LesionSelfTrainLib.scene.mrml.segments import segmentsOf

from .stage import CENTRE, NEIGHBOUR, accepted, assert_is_ball, ball, shown, strokes_at, voxel_set

SPUR = np.add(CENTRE, (0, 8, 0))


def names(workspace):
    return [segment.GetName() for segment in segmentsOf(workspace.case.lesions).values()]


def contents(workspace):
    node = workspace.case.lesions
    return [(key, segment.GetName(), voxel_set(node, key)) for key, segment in segmentsOf(node).items()]


@pytest.fixture
def two(stage, workspace):
    """The IDs of two lesions that were accepted at once, in the order of CENTRE and NEIGHBOUR."""
    stage.fill(workspace.case.seeds, "Lesion", lambda points: strokes_at(points, NEIGHBOUR)[0], add=True)
    accepted(workspace)
    return sorted(workspace.annotations.lesions, key=lambda key: min(voxel_set(workspace.case.lesions, key)))


def test_each_lesion_of_one_outline_gets_its_own_name(workspace, two):
    assert names(workspace) == ["Lesion 1", "Lesion 2"]
    assert_is_ball(workspace.case.lesions, two[0])
    assert_is_ball(workspace.case.lesions, two[1], NEIGHBOUR)


def test_accept_can_be_undone(stage, workspace):
    workspace.case.useRoi(stage.box(size=(24, 24, 24)))
    workspace.case.threshold = 0.6
    first = shown(workspace)
    stage.dab(workspace.case.seeds, "Background", np.add(CENTRE, (5, 0, 0)))
    corrected, lesion = shown(workspace), accepted(workspace)
    assert (workspace.case.roi, workspace.case.threshold) == (None, 0.5)
    workspace.undo()
    assert (names(workspace), shown(workspace), workspace.case.threshold) == ([], corrected, 0.6)
    assert workspace.case.roi.GetSize() == (24, 24, 24)
    workspace.undo()
    assert shown(workspace) == first
    workspace.redo()
    workspace.redo()
    assert voxel_set(workspace.case.lesions, lesion) == corrected
    assert not workspace.annotations.isInHand


@pytest.mark.parametrize("when", ["before", "during"])
def test_hand_edits_survive_editing(stage, workspace, when):
    workspace.case.useRoi(stage.box(size=(16, 16, 16)))
    case, lesion = workspace.case, accepted(workspace)
    if when == "during":
        workspace.edit(lesion)
    stage.fill(case.lesions, lesion, lambda points: (ball(points) & ~ball(points, radius=2)) | ball(points, SPUR, 3))
    edited = voxel_set(case.lesions, lesion)
    if when == "before":
        workspace.edit(lesion)
    workspace.options.change(denoise="median")
    assert shown(workspace) == edited
    assert accepted(workspace) == lesion
    assert voxel_set(case.lesions, lesion) == edited


def test_an_edit_is_kept_or_cleared(stage, workspace):
    case, lesion = workspace.case, accepted(workspace)
    before, dab = voxel_set(case.lesions, lesion), np.add(CENTRE, (5, 0, 0))
    for end in (lambda: workspace.change(Annotations.cleared), workspace.accept):
        assert voxel_set(case.lesions, lesion) == before
        workspace.edit(lesion)
        assert not case.lesions.GetDisplayNode().GetSegmentVisibility(lesion)
        stage.dab(case.seeds, "Background", dab)
        workspace.wait()
        end()
        assert case.lesions.GetDisplayNode().GetSegmentVisibility(lesion)
    assert tuple(dab) in before - voxel_set(case.lesions, lesion)
    assert (len(segmentsOf(case.lesions)), len(segmentsOf(case.archive))) == (1, 2)


def test_editing_never_overwrites_strokes(stage, workspace):
    lesion = accepted(workspace)
    stage.paint(workspace.case.seeds, centre=NEIGHBOUR)
    with pytest.raises(InputError, match="accept or clear it first"):
        workspace.edit(lesion)


def test_rename_merge_split_and_delete_are_each_one_undo_step(workspace, two):
    left, right = (voxel_set(workspace.case.lesions, key) for key in two)
    states = [contents(workspace)]
    for action, expected in (
        (lambda each: lesions.renamed(each, two[0], " Index\n"), [left, right]),
        (lambda each: lesions.joined(each, two[:1]), [left | right]),
        (lambda each: lesions.split(each, two[0]), [left, right]),
        (lambda each: lesions.deleted(each, list(each.lesions)), []),
    ):
        workspace.change(action)
        states.append(contents(workspace))
        assert sorted((mask for _, _, mask in states[-1]), key=min) == expected
    assert [name for _, name, _ in states[3]] == ["Index", "Lesion 1"]
    for state in states[-2::-1]:
        workspace.undo()
        assert contents(workspace) == state


def test_a_name_is_not_given_twice(workspace, two):
    taken = workspace.annotations.lesions[two[1]].segment.name
    for name, message in ((taken, "Another lesion is called"), (" ", "needs a name")):
        with pytest.raises(InputError, match=message):
            lesions.renamed(workspace.annotations, two[0], name)


def test_confluent_lesions_split_at_their_waist(stage, workspace):
    case, touching = workspace.case, np.add(CENTRE, (11, 0, 0))
    case.useLesions(stage.segmentation())
    stage.fill(case.lesions, "Both", lambda points: ball(points) | ball(points, touching, 5.8))
    whole = voxel_set(case.lesions, "Both")
    workspace.change(lambda each: lesions.split(each, "Both"))
    _, other = workspace.annotations.lesions
    assert_is_ball(case.lesions, "Both")
    assert_is_ball(case.lesions, other, touching)
    assert voxel_set(case.lesions, "Both") ^ voxel_set(case.lesions, other) == whole
    with pytest.raises(InputError, match="no waist"):
        lesions.split(workspace.annotations, "Both")


def test_many_lesions_share_a_layer_and_stay_apart(stage, workspace):
    reference = stage.segmentation()
    stage.fill(reference, "Dots", lambda points: (points % 8 == 0).all(axis=-1))
    workspace.case.useLesions(reference)
    workspace.change(lambda each: lesions.split(each.cleared(), "Dots"))
    before = contents(workspace)
    assert (len(before), reference.GetSegmentation().GetNumberOfLayers()) == (105, 2)
    assert len({point for _, _, mask in before for point in mask}) == sum(len(mask) for _, _, mask in before) == 105
    workspace.change(lambda each: lesions.deleted(each, [before[3][0]]))
    assert contents(workspace) == before[:3] + before[4:]
    workspace.undo()
    assert contents(workspace) == before
