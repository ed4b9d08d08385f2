"""The preview follows the scene, and nothing stale lands."""

from threading import Event

import numpy as np
import pytest
import slicer

from lesion_self_train import InputError, Segmenter
from LesionSelfTrainLib.scene.annotations import Annotations
from LesionSelfTrainLib.scene.jobs import Job, yieldToWorkers
from LesionSelfTrainLib.scene.scripting import segment

from .stage import CENTRE, NEIGHBOUR, accepted, assert_is_ball, ball, image_of, shown, strokes_at, voxel_set


def started(workspace):
    workspace.wait()
    return workspace


def finish_unseen():
    """Let the worker finish while the preview does not look."""
    while yieldToWorkers(1):
        pass


def mark_neighbour(stage, strokes):
    stage.fill(strokes, "Lesion", lambda points: strokes_at(points, NEIGHBOUR)[0], add=True)


def test_a_first_outline_needs_no_request_and_equals_a_scripts(stage, workspace):
    assert shown(workspace) == voxel_set(*segment(workspace.case.volume, workspace.case.seeds, "Lesion", "Background"))
    assert_is_ball(workspace.preview.overlay.segmentation, "1")
    mark_neighbour(stage, workspace.case.seeds)
    assert started(workspace).status().startswith("Preview: 2 lesions")


def test_asking_for_the_outline_changes_nothing(workspace):
    """A form that is being drawn must not be overtaken by the job that it shows as running."""
    workspace.poll()
    finish_unseen()
    state = workspace.state()
    assert "being computed" in workspace.status()
    assert workspace.state() == state
    workspace.poll()
    assert workspace.state() != state
    assert workspace.preview.current()


def test_erasing_a_stroke_takes_back_what_it_did(stage, workspace):
    first, seeds = shown(workspace), workspace.case.seeds
    stage.dab(seeds, "Background", np.add(CENTRE, (5, 0, 0)))
    assert shown(workspace) != first
    stage.paint(seeds)
    assert shown(workspace) == first


def test_a_stroke_outside_the_box_is_told(stage, workspace):
    workspace.case.useRoi(stage.box(CENTRE, (18, 18, 18)))
    first = shown(workspace)
    mark_neighbour(stage, workspace.case.seeds)
    assert "lies outside the box" in started(workspace).status()
    with pytest.raises(InputError, match="lies outside the box"):
        workspace.accept()
    workspace.undo()
    assert shown(workspace) == first


def test_the_shown_segments_and_their_surfaces_follow_the_classes(stage, workspace):
    workspace.preview.overlay.in3D = True
    strokes, preview = workspace.case.seeds, started(workspace).preview.overlay.segmentation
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
    workspace.poll()
    finish_unseen()
    stage.paint(workspace.case.seeds, centre=NEIGHBOUR)
    workspace.poll()
    assert workspace.preview.outline is None
    workspace.wait()
    assert_is_ball(workspace.preview.overlay.segmentation, "1", NEIGHBOUR)


def test_undo_erasing_and_deleting_are_followed(stage, workspace):
    strokes, history = workspace.case.seeds, slicer.vtkSegmentationHistory()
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
        assert "Click on a lesion" in workspace.status()
        assert workspace.preview.overlay.segmentation is None


def test_without_live_update_a_stale_outline_cannot_be_accepted(stage, workspace):
    before, workspace.options.live = shown(workspace), False
    mark_neighbour(stage, workspace.case.seeds)
    assert shown(workspace) == before
    with pytest.raises(InputError, match="out of date"):
        workspace.accept()
    workspace.searchAgain()
    assert "2 lesions" in started(workspace).status()


def test_the_threshold_does_not_search_again(workspace, monkeypatch):
    first = shown(workspace)
    monkeypatch.setattr("lesion_self_train.Segmenter.segment", None)
    workspace.case.threshold = 0.999
    assert shown(workspace) < first


def test_strokes_reuse_the_segmenter(stage, workspace, monkeypatch):
    started(workspace)
    monkeypatch.setattr("lesion_self_train.Segmenter", None, raising=False)
    mark_neighbour(stage, workspace.case.seeds)
    workspace.wait()
    assert "2 lesions" in workspace.status()


@pytest.mark.parametrize("change", ["close", "delete", "choose"])
def test_nothing_lands_once_the_volume_is_gone(stage, workspace, change):
    workspace.poll()
    finish_unseen()
    {
        "close": lambda: stage.scene.Clear(False),
        "delete": lambda: stage.scene.RemoveNode(workspace.case.volume),
        "choose": lambda: workspace.choose(stage.volume(name="Next")),
    }[change]()
    workspace.wait()
    assert workspace.preview.outline is None
    assert stage.scene.GetFirstNodeByName("Lesion preview") is None


def test_waiting_for_a_job_ends_with_it_or_with_its_time():
    release = Event()
    job = Job(lambda progress: release.wait())
    assert not job.endsWithin(0.01)
    release.set()
    assert job.endsWithin(60)


def test_new_voxels_drop_the_caches(stage, workspace):
    volume = started(workspace).case.volume
    volume.SetAndObserveImageData(image_of(np.ones_like(slicer.util.arrayFromVolume(volume))))
    workspace.poll()
    assert workspace.preview.overlay.segmentation is None
    workspace.wait()
    assert "is flat" in workspace.status()


def test_a_sequence_that_moves_on_drops_the_job(stage, workspace):
    browser, volume = stage.sequence(contrasts=(200, -60))
    workspace.choose(volume)
    workspace.case.useSeries(None)
    workspace.case.useSeeds(stage.paint())
    workspace.poll()
    finish_unseen()
    browser.SetSelectedItemNumber(1)
    workspace.poll()
    assert workspace.preview.outline is None
    cold = voxel_set(*segment(stage.volume(contrast=-60), workspace.case.seeds, "Lesion", "Background"))
    assert shown(workspace) == cold


def test_the_phase_on_display_does_not_matter_to_a_series(stage, workspace):
    browser, volume = stage.sequence()
    workspace.choose(volume)
    workspace.case.useSeeds(stage.paint())
    outline = started(workspace).preview.outline
    assert_is_ball(workspace.preview.overlay.segmentation, "1")
    browser.SetSelectedItemNumber(2)
    assert started(workspace).preview.current() is outline


def test_a_moved_box_is_followed(stage, workspace):
    workspace.case.useSeeds(None)
    workspace.case.roi = stage.box(CENTRE, (18, 18, 18))
    started(workspace).case.roi.SetCenterWorld(NEIGHBOUR)
    workspace.wait()
    assert_is_ball(workspace.preview.overlay.segmentation, "1", NEIGHBOUR)


def test_clearing_leaves_the_scene_as_it_was(stage, workspace):
    before = stage.node_ids()
    workspace.preview.overlay.in3D = workspace.preview.overlay.withProbability = True
    overlay = started(workspace).preview.overlay
    assert overlay.segmentation.GetSegmentation().ContainsRepresentation("Closed surface")
    assert overlay.probability.GetImageData().GetScalarRange() == pytest.approx((0, 1), abs=0.01)
    workspace.change(Annotations.cleared)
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
    workspace.case.useSeeds(strokes)
    stage.fill(strokes, "Cyst", lambda points: ball(points, NEIGHBOUR, 3) & (points[..., 2] == 1))
    workspace.case.roi = stage.box((2, 2, 1), (44, 24, 22))
    lesion = accepted(workspace)
    (cyst,) = workspace.annotations.lesions[lesion].tissues
    assert_is_ball(workspace.case.lesions, lesion)
    assert_is_ball(workspace.case.lesions, cyst, NEIGHBOUR)
    assert list(workspace.annotations.lesions) == [lesion]
    workspace.edit(lesion)
    accepted(workspace)
    assert_is_ball(workspace.case.lesions, *workspace.annotations.lesions[lesion].tissues, NEIGHBOUR)


@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_a_dab_only_removes_or_adds_near_itself(stage, workspace, threshold):
    mark_neighbour(stage, workspace.case.seeds)
    workspace.case.threshold = threshold
    first, inside, outside = shown(workspace), np.add(CENTRE, (-5, 0, 0)), np.add(CENTRE, (0, 7, 0))
    stage.dab(workspace.case.seeds, "Background", inside)
    second = shown(workspace)
    stage.dab(workspace.case.seeds, "Lesion", outside)
    third = shown(workspace)
    assert first > second < third
    for change, dab in ((first - second, inside), (third - second, outside)):
        assert ball(np.array(list(change)), dab, 6).all()


def test_with_all_like_it_only_the_user_searches_again(stage, workspace, monkeypatch):
    workspace.options.change(scope="all")
    stage.fill(workspace.case.seeds, "Background", lambda points: ball(points, (0, -15, 1), 2))
    both, searches, segment = shown(workspace), [], Segmenter.segment
    assert "2 lesions" in workspace.status()

    def counted(self, seeds, previous, **options):
        searches.append(previous is None)
        return segment(self, seeds, previous=previous, **options)

    monkeypatch.setattr(Segmenter, "segment", counted)
    stage.dab(workspace.case.seeds, "Background", NEIGHBOUR)
    assert shown(workspace) == {point for point in both if point[0] < 2}
    workspace.undo()
    assert shown(workspace) == both
    workspace.redo()
    workspace.searchAgain()
    workspace.wait()
    assert searches == [False, True]
