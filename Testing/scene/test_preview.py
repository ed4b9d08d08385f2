"""The preview follows the scene, and nothing stale lands."""

from threading import Event

import numpy as np
import pytest
import slicer

from lesion_self_train import InputError
from LesionSelfTrainLib.scene.jobs import Job, yieldToWorker
from LesionSelfTrainLib.scene.scripting import segment

from .stage import CENTRE, NEIGHBOUR, assert_is_ball, ball, image_of, strokes_at, voxels


def shown(workspace):
    return voxels(workspace.preview.overlay.segmentation, "1")


def started(workspace):
    workspace.segment()
    workspace.wait()
    return workspace


def finish_unseen():
    """Let the worker finish while the preview does not look."""
    while yieldToWorker(1):
        pass


def mark_neighbour(stage, strokes):
    stage.fill(strokes, "Lesion", lambda points: strokes_at(points, NEIGHBOUR)[0], add=True)


def test_a_preview_after_more_strokes_equals_a_cold_run(stage, workspace):
    assert_is_ball(started(workspace).preview.overlay.segmentation, "1")
    mark_neighbour(stage, workspace.exam.strokes)
    workspace.wait()
    assert workspace.status().startswith("Preview: 2 lesions")
    cold = voxels(*segment(workspace.exam.volume, workspace.exam.strokes, "Lesion", "Background"))
    assert set(map(tuple, shown(workspace))) == set(map(tuple, cold))


def test_the_shown_segments_and_their_surfaces_follow_the_classes(stage, workspace):
    workspace.preview.overlay.in3D = True
    strokes, preview = workspace.exam.strokes, started(workspace).preview.overlay.segmentation
    stage.paint(strokes, centre=NEIGHBOUR)
    stage.fill(strokes, "Cyst", lambda points: strokes_at(points)[0])
    workspace.wait()
    assert_is_ball(preview, "3")
    for key, centre in (("1", NEIGHBOUR), ("3", CENTRE)):
        assert preview.GetClosedSurfaceInternalRepresentation(key).GetCenter() == pytest.approx(centre, abs=1)
    strokes.RemoveSegment("Cyst")
    workspace.wait()
    assert list(preview.GetSegmentation().GetSegmentIDs()) == ["1"]


def test_the_newest_strokes_win(stage, workspace):
    workspace.segment()
    finish_unseen()
    stage.paint(workspace.exam.strokes, centre=NEIGHBOUR)
    workspace.poll()
    assert workspace.preview.outline is None
    workspace.wait()
    assert_is_ball(workspace.preview.overlay.segmentation, "1", NEIGHBOUR)


def test_undo_erasing_and_deleting_are_followed(stage, workspace):
    strokes, history = workspace.exam.strokes, slicer.vtkSegmentationHistory()
    history.SetSegmentation(strokes.GetSegmentation())
    history.SaveState()
    mark_neighbour(stage, strokes)
    assert "2 lesions" in started(workspace).status()
    history.RestorePreviousState()
    workspace.wait()
    assert "1 lesion," in workspace.status()
    strokes.RemoveSegment("Background")
    workspace.wait()
    assert workspace.status().startswith("Preview")
    for remove in (lambda: strokes.GetSegmentation().ClearSegment("Lesion"), lambda: stage.scene.RemoveNode(strokes)):
        remove()
        workspace.wait()
        assert "paint on the lesion" in workspace.status()
        assert workspace.preview.overlay.segmentation is None


def test_without_live_update_a_stale_outline_cannot_be_accepted(stage, workspace):
    workspace.options.live = False
    before = shown(started(workspace))
    mark_neighbour(stage, workspace.exam.strokes)
    workspace.wait()
    np.testing.assert_array_equal(shown(workspace), before)
    with pytest.raises(InputError, match="update the preview"):
        workspace.accept()
    assert "2 lesions" in started(workspace).status()


def test_the_threshold_reuses_the_probabilities(workspace):
    first = started(workspace).preview.outline
    workspace.exam.threshold = 0.99
    workspace.wait()
    tight = workspace.preview.outline
    assert (tight.result.threshold, tight.result.findings) == (0.99, first.result.findings)
    assert tight.lesion().array.sum() < first.lesion().array.sum()


def test_strokes_reuse_the_segmenter(stage, workspace, monkeypatch):
    started(workspace)
    monkeypatch.setattr("lesion_self_train.Segmenter", None, raising=False)
    mark_neighbour(stage, workspace.exam.strokes)
    workspace.wait()
    assert "2 lesions" in workspace.status()


@pytest.mark.parametrize("change", ["close", "delete", "choose"])
def test_nothing_lands_once_the_volume_is_gone(stage, workspace, change):
    workspace.segment()
    finish_unseen()
    {
        "close": lambda: stage.scene.Clear(False),
        "delete": lambda: stage.scene.RemoveNode(workspace.exam.volume),
        "choose": lambda: workspace.choose(stage.volume(name="Next")),
    }[change]()
    workspace.wait()
    assert (workspace.preview.active, workspace.preview.outline) == (False, None)
    assert stage.scene.GetFirstNodeByName("Lesion preview") is None


def test_waiting_for_a_job_ends_with_it_or_with_its_time():
    release = Event()
    job = Job(lambda progress: release.wait())
    assert not job.endsWithin(0.01)
    release.set()
    assert job.endsWithin(60)


def test_new_voxels_drop_the_caches(stage, workspace):
    volume = started(workspace).exam.volume
    volume.SetAndObserveImageData(image_of(np.ones_like(slicer.util.arrayFromVolume(volume))))
    workspace.poll()
    assert workspace.preview.overlay.segmentation is None
    workspace.wait()
    assert "is flat" in workspace.status()


def test_a_sequence_that_moves_on_drops_the_job(stage, workspace):
    browser, volume = stage.sequence(contrasts=(200, -60))
    workspace.choose(volume)
    workspace.exam.useSeries(None)
    workspace.exam.useStrokes(stage.paint())
    workspace.segment()
    finish_unseen()
    browser.SetSelectedItemNumber(1)
    workspace.poll()
    assert workspace.preview.outline is None
    workspace.wait()
    cold = voxels(*segment(stage.volume(contrast=-60), workspace.exam.strokes, "Lesion", "Background"))
    assert set(map(tuple, shown(workspace))) == set(map(tuple, cold))


def test_the_phase_on_display_does_not_matter_to_a_series(stage, workspace):
    browser, volume = stage.sequence()
    workspace.choose(volume)
    workspace.exam.useStrokes(stage.paint())
    outline = started(workspace).preview.outline
    assert_is_ball(workspace.preview.overlay.segmentation, "1")
    browser.SetSelectedItemNumber(2)
    assert workspace.preview.current() is outline


def test_a_moved_box_is_followed(stage, workspace):
    workspace.exam.useStrokes(None)
    workspace.exam.box = stage.box(CENTRE, (18, 18, 18))
    started(workspace).exam.box.SetCenterWorld(NEIGHBOUR)
    workspace.wait()
    assert_is_ball(workspace.preview.overlay.segmentation, "1", NEIGHBOUR)


def test_cancel_leaves_the_scene_as_it_was(stage, workspace):
    before = stage.node_ids()
    workspace.preview.overlay.in3D = workspace.preview.overlay.withProbability = True
    overlay = started(workspace).preview.overlay
    assert overlay.segmentation.GetSegmentation().ContainsRepresentation("Closed surface")
    assert overlay.probability.GetImageData().GetScalarRange() == (0, 1)
    workspace.cancel()
    assert stage.node_ids() == before


def test_a_cancelled_job_stops_at_its_next_step():
    running, go, steps = Event(), Event(), []

    def work(progress):
        running.set()
        go.wait()
        progress(0.5, "Half")
        steps.append("second half")

    job = Job(work)
    running.wait()
    job.cancel()
    go.set()
    finish_unseen()
    assert not steps


def test_a_further_class_gets_its_own_segment_and_is_no_lesion(stage, workspace):
    def darkened(values):
        values[:, :, 30:] = np.where(values[:, :, 30:] > 200, values[:, :, 30:] - 290, values[:, :, 30:])
        return values

    workspace.choose(stage.volume(edit=darkened))
    strokes = stage.paint()
    workspace.exam.useStrokes(strokes)
    stage.fill(strokes, "Cyst", lambda points: ball(points, NEIGHBOUR, 3) & (points[..., 2] == 1))
    workspace.exam.box = stage.box((2, 2, 1), (44, 24, 22))
    lesion, cyst = workspace.exam.segmentsOfLesion(started(workspace).accept())
    workspace.wait()
    assert_is_ball(workspace.exam.lesions, lesion)
    assert_is_ball(workspace.exam.lesions, cyst, NEIGHBOUR)
    assert len(workspace.rows) == 1
