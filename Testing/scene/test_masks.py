"""Another tool's masks become lesions, and rough lesions are fitted to the image."""

import numpy as np
import pytest

from lesion_self_train import InputError
from LesionSelfTrainLib.scene import lesions
from LesionSelfTrainLib.scene.annotations import Annotations
from LesionSelfTrainLib.scene.masks import addMasks, refine

from .stage import CENTRE, NEIGHBOUR, SHAPE, assert_is_ball, ball, centred, extent_of, image_of, voxel_set, world_points


def names(workspace):
    return [lesion.segment.name for lesion in workspace.annotations.lesions.values()]


@pytest.fixture
def rough(stage, workspace):
    """One mask that is shifted, and one that is swollen."""
    workspace.change(Annotations.cleared)
    node = stage.segmentation()
    stage.fill(node, "Shifted", lambda points: ball(points, np.add(CENTRE, (0, 2.5, 0))))
    stage.fill(node, "Swollen", lambda points: ball(points, NEIGHBOUR, 8))
    return node


def test_refining_grows_and_shrinks_a_copy_in_one_undo_step(workspace, rough):
    before = [voxel_set(rough, key) for key in ("Shifted", "Swollen")]
    keys = addMasks(workspace, rough)
    refine(workspace, keys)
    workspace.wait()
    assert names(workspace) == ["Shifted", "Swollen"]
    for key, centre in zip(keys, (CENTRE, NEIGHBOUR), strict=True):
        assert_is_ball(workspace.case.lesions, key, centre)
    assert [voxel_set(rough, key) for key in ("Shifted", "Swollen")] == before
    workspace.undo()
    assert [voxel_set(workspace.case.lesions, key) for key in keys] == before


def test_refining_never_overwrites_what_was_changed_meanwhile(stage, workspace, rough):
    key, _ = addMasks(workspace, rough)
    refine(workspace, [key])
    stage.fill(workspace.case.lesions, key, lambda points: ball(points, radius=1))
    workspace.wait()
    assert len(voxel_set(workspace.case.lesions, key)) == 7
    assert "changed meanwhile" in workspace.status()


def test_only_shown_segments_are_added_and_none_twice(workspace, rough):
    rough.GetDisplayNode().SetSegmentVisibility("Swollen", False)
    (key,) = addMasks(workspace, rough)
    with pytest.raises(InputError, match="among the lesions already"):
        addMasks(workspace, rough)
    workspace.change(lambda each: lesions.renamed(each, key, "Swollen"))
    rough.GetDisplayNode().SetSegmentVisibility("Swollen", True)
    addMasks(workspace, rough)
    assert names(workspace) == ["Swollen", "Swollen (2)"]
    with pytest.raises(InputError, match="in use here already"):
        addMasks(workspace, workspace.case.lesions)


def test_a_label_map_gives_a_lesion_for_each_part(stage, workspace):
    node, points = stage.add("LabelMapVolume", "Theirs"), world_points(centred(), extent_of(SHAPE))
    node.SetAndObserveImageData(image_of((ball(points) | ball(points, NEIGHBOUR, 3)).astype(np.uint8)))
    node.SetIJKToRASMatrix(centred())
    large, _ = addMasks(workspace, node)
    assert names(workspace) == ["Lesion 1", "Lesion 2"]
    assert_is_ball(workspace.case.lesions, large)
    node.SetOrigin(500, 0, 0)
    with pytest.raises(InputError, match="nothing within this image"):
        addMasks(workspace, node)
