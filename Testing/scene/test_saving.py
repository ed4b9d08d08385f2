"""Scenes that are saved and opened again, and lesions that are exported."""

import json
import locale
from pathlib import Path

import numpy as np
import pytest
import vtk

from lesion_self_train import Settings
from LesionSelfTrainLib.scene.annotations import Annotations
from LesionSelfTrainLib.scene.mrml.segments import segmentsOf
from LesionSelfTrainLib.scene.storage import prepareSeeds
from LesionSelfTrainLib.scene.workspace import Workspace

from .stage import NEIGHBOUR, accepted, assert_is_ball, row_of, shown, voxel_set


@pytest.fixture(params=["C", "de_DE.UTF-8"])
def numbers_locale(request):
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, request.param)
    except locale.Error:
        pytest.skip(f"The locale {request.param} is not installed")
    yield
    locale.setlocale(locale.LC_NUMERIC, before)


def reopened(workspace, path):
    assert workspace.scene.WriteToMRB(str(path))
    workspace.scene.Clear(False)
    workspace.poll()
    assert workspace.scene.ReadFromMRB(str(path), True)
    assert workspace.scene.GetFirstNodeByName("Lesion preview") is None
    workspace.wait()
    return workspace


def assert_exports_to_dicom(node):
    """The tests that Slicer's DICOM SEG exporter makes."""
    assert len(node.GetName()) <= 64
    assert node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole())
    for segment in segmentsOf(node).values():
        assert segment.GetRepresentation("Binary labelmap").GetPointData().GetArray("ImageScalars").GetRange()[1]
        assert "SCT^4147007^Mass" in segment.GetTerminology()
        for tag, expected in (("Type", "SEMIAUTOMATIC"), ("Name", "LesionSelfTrain")):
            assert segment.GetTag(f"DICOM.SegmentAlgorithm{tag}", value := vtk.reference(""))
            assert value == expected


@pytest.mark.usefixtures("numbers_locale")
def test_a_saved_scene_comes_back(stage, workspace, tmp_path):
    folder, options = tmp_path / "Prüfung 病变", workspace.options
    folder.mkdir()
    workspace.case.volume.SetName("Müller; 乳房")
    options.change(confidence=0.85, fill_holes=False)
    options.modelPath = str(folder / 'a:b;"c".json')
    workspace.case.useRoi(stage.box(size=(24.5, 24, 24)))
    lesion = accepted(workspace)
    stage.paint(reopened(workspace, folder / "no strokes.mrb").case.seeds, centre=NEIGHBOUR)

    def state():
        return shown(workspace), row_of(workspace.case.table), workspace.options.settings, workspace.options.modelPath

    before = state()
    reopened(workspace, folder / "scene.mrb")
    assert state() == before
    assert workspace.case.volume.GetName() == "Müller; 乳房"
    assert_is_ball(workspace.case.lesions, lesion)
    workspace.change(Annotations.cleared)
    workspace.edit(lesion)
    assert workspace.case.roi.GetSize() == pytest.approx((24.5, 24, 24))


def test_a_scene_opens_on_the_outline_and_the_patient_that_were_shown(stage, workspace, tmp_path, monkeypatch):
    accepted(workspace)
    stage.show(stage.volume(name="Last"))
    workspace.followViews()
    prepareSeeds(workspace.case)
    stage.paint(workspace.case.seeds)
    workspace.wait()
    stage.dab(workspace.case.seeds, "Background", (-3, 2, 1))
    before = shown(workspace)
    monkeypatch.setattr("lesion_self_train.Segmenter.segment", None)
    reopened(workspace, tmp_path / "scene.mrb").followViews()
    assert workspace.case.title == "Last"
    assert shown(workspace) == before
    assert workspace.preview.current()


def test_accepted_lesions_export_as_semi_automatic(stage, workspace, tmp_path):
    workspace.case.volume.SetName("long " * 20)
    first = accepted(workspace)
    stage.paint(workspace.case.seeds, centre=NEIGHBOUR)
    accepted(workspace)
    workspace.edit(first)
    stage.dab(workspace.case.seeds, "Background", (-3, 2, 1))
    accepted(workspace)
    assert_exports_to_dicom(workspace.case.lesions)
    assert_exports_to_dicom(reopened(workspace, tmp_path / "scene.mrb").case.lesions)


def test_a_scene_of_format_1_opens_whole(scene):
    assert scene.ReadFromMRB(str(Path(__file__).with_name("scene-1.mrb")), True)
    stored = row_of(scene.GetFirstNodeByName("BreastPhantom measurements"))
    box, archive = (scene.GetFirstNodeByName(name) for name in ("R", "BreastPhantom accepted strokes"))
    strokes = [voxel_set(archive, key) for key in segmentsOf(archive)]
    workspace = Workspace(scene)
    workspace.wait()
    case, (lesion,) = workspace.case, workspace.annotations.lesions
    assert (workspace.options.formatVersion, workspace.options.settings.confidence) == (2, 0.85)
    assert row_of(case.table).items() >= {**stored, "Lesion": "Lesion 1"}.items()
    assert_exports_to_dicom(case.lesions)
    workspace.edit(lesion)
    assert shown(workspace) == voxel_set(case.lesions, lesion)
    assert [voxel_set(case.seeds, key) for key in ("Lesion", "Background")] == strokes
    np.testing.assert_allclose([case.roi.GetSize(), case.roi.GetCenter()], [box.GetSize(), box.GetCenter()], atol=1e-3)
    workspace.reset()


def test_settings_of_another_release_give_way_to_defaults(workspace):
    workspace.options.node.SetParameter("changedSettings", json.dumps({"gone": 1, "method": "gone", "window": 7}))
    assert workspace.options.settings == Settings(window=7)


def test_a_newer_scene_format_is_refused(workspace):
    assert workspace.options.node.GetParameter("formatVersion") == "2"
    workspace.options.formatVersion = 3
    workspace.poll()
    assert "update the extension" in workspace.status()


def test_the_slider_does_the_same_to_a_corrected_outline_after_saving(stage, workspace, tmp_path):
    workspace.wait()
    stage.dab(workspace.case.seeds, "Background", (-3, 2, 1))
    workspace.wait()
    workspace.case.threshold = 0.9
    tight = shown(workspace)
    workspace.case.threshold = 0.5
    workspace.wait()
    reopened(workspace, tmp_path / "scene.mrb").case.threshold = 0.9
    assert shown(workspace) == tight
