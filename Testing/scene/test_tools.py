"""Series, units, maps, models and the comparison."""

import numpy as np
import pytest
import slicer

import lesion_self_train as lst
from lesion_self_train.image.resample import values_on
from LesionSelfTrainLib.scene import maps
from LesionSelfTrainLib.scene.annotations import Annotations
from LesionSelfTrainLib.scene.case import Case
from LesionSelfTrainLib.scene.comparison import compare
from LesionSelfTrainLib.scene.mrml.volumes import readVolume
from LesionSelfTrainLib.scene.sample import TRUTH, loadSample
from LesionSelfTrainLib.scene.scripting import measure
from LesionSelfTrainLib.scene.training import checkTraining, searchWithModel, train

from .stage import CENTRE, NEIGHBOUR, assert_is_ball, ball, both_balls, centred, image_of, row_of, voxels


def multi_volume(stage):
    """A MultiVolume is a scalar volume node with a component for each phase, and these attributes."""
    phases = [slicer.util.arrayFromVolume(stage.volume(contrast=contrast)) for contrast in (0, 200, 140)]
    node = stage.volume()
    node.SetAndObserveImageData(image_of(np.stack(phases, axis=-1)))
    node.SetAttribute("MultiVolume.FrameLabels", "0.0,90.0,180.0")
    node.SetAttribute("MultiVolume.FrameIdentifyingDICOMTagUnits", "s")
    return node


def separate_volumes(stage):
    """Files of one folder, loaded in any order."""
    for name, contrast in (("post2", 140), ("pre", 0), ("post1", 200)):
        volume = stage.volume(name=name, contrast=contrast)
        volume.AddDefaultStorageNode(f"/data/P1/{name}.nrrd")
    stage.volume(name="post3").AddDefaultStorageNode("/data/P2/post3.nrrd")
    return stage.scene.GetFirstNodeByName("post2")


@pytest.mark.parametrize("series", [lambda stage: stage.sequence()[1], multi_volume, separate_volumes])
def test_phases_however_they_come_give_a_subtraction_and_kinetics(stage, workspace, series):
    workspace.choose(series(stage))
    case, made = workspace.case, []
    maps.subtract(workspace, made.append)
    case.useLesions(stage.segmentation())
    stage.fill(case.lesions, "Ball", ball)
    workspace.wait()
    assert made == [case.subtraction]
    assert np.unique(slicer.util.arrayFromVolume(case.subtraction).round()).tolist() == [0, 200]
    row = row_of(case.table)
    assert (float(row["Peak enhancement (%)"]), float(row["Wash-out (%)"])) == pytest.approx((200, 20), abs=1)
    values = case.enhancementChart.GetPlotSeriesNode().GetTableNode()
    axis, times = ("Phase", [0, 1, 2]) if series is separate_volumes else ("Time (s)", [0, 90, 180])
    assert slicer.util.arrayFromTableColumn(values, axis).tolist() == times
    assert float(row["Mean intensity"]) == pytest.approx(300, abs=1)
    assert workspace.report.overview(workspace.annotations)[1] == [["Ball", "0.925 mL", "13.0 mm", "wash-out"]]
    workspace.options.kineticsMap = True
    workspace.wait()
    assert [len(voxels(case.kineticsMap, kind)) for kind in ("persistent", "plateau", "wash-out")] == [0, 0, 925]
    assert slicer.util.arrayFromTableColumn(values, "Ball") == pytest.approx([0, 200, 140], abs=1)
    workspace.choose(case.subtraction)
    assert workspace.case == case


def test_the_chosen_phases_are_the_channels(stage, workspace):
    workspace.choose(stage.sequence((0, 200, 140, 100))[1])
    workspace.case.chosenPhases, workspace.case.further = [0, 2], (stage.volume(contrast=50),)
    assert [round(channel.array[15, 22, 18], -1) - 100 for channel in workspace.images().channels()] == pytest.approx(
        [140, 0, 50], abs=20
    )
    workspace.case.chosenPhases = [1]
    with pytest.raises(lst.InputError, match="needs two phases"):
        workspace.images()


def test_motion_correction_moves_a_further_volume(stage, workspace):
    workspace.case.further = (stage.volume(lesions=lambda points: both_balls(points - (2, 0, 0))),)
    workspace.case.correctMotion = True
    main, other = workspace.images().channels()
    centres = [image.grid.world_points(np.argwhere(image.array > 200).mean(axis=0)) for image in (main, other)]
    assert centres[1] == pytest.approx(centres[0], abs=0.5)


@pytest.mark.parametrize(
    ("spacing", "expected"),
    [
        (1, {"Area (pixels)": "15", "Axial diameter (pixels)": "5.4"}),
        (25.4 / 72, {"Area (pixels)": "15", "Axial diameter (pixels)": "5.4"}),
        (0.2, {"Area (mm²)": "0.600", "Axial diameter (mm)": "1.1"}),
    ],
)
def test_a_photograph_is_measured_in_pixels_until_it_is_calibrated(stage, spacing, expected):
    shape = (1, 20, 20)
    matrix = centred(shape, (spacing, spacing, 1))
    photograph = stage.volume(shape, matrix, edit=lambda values: np.stack([values.astype(np.uint8)] * 3, -1))
    lesions = stage.segmentation(matrix, shape)
    stage.fill(lesions, "Mole", lambda points: (np.abs(points) < np.array([2.5, 1.5, 9]) * spacing).all(axis=-1))
    assert row_of(measure(photograph, lesions)).items() >= expected.items()


def test_a_texture_map_lies_on_the_image(stage, workspace):
    made = []
    maps.mapTexture(workspace, "mean", made.append)
    workspace.wait()
    texture = readVolume(made[0], None)
    bright = np.argwhere(texture.array > 250)
    assert texture.grid.world_points(bright.mean(axis=0)) * (-1, -1, 1) == pytest.approx(
        (CENTRE + NEIGHBOUR) / 2, abs=0.5
    )


def test_a_task_for_another_volume_never_lands(stage, workspace):
    made = []
    maps.mapTexture(workspace, "mean", made.append)
    workspace.case.volume.SetOrigin(1, 2, 3)
    workspace.wait()
    assert not made


def test_the_least_certain_place_and_the_rounds(workspace):
    workspace.wait()
    assert np.linalg.norm(workspace.preview.leastCertainPosition() - CENTRE) < 16
    table = maps.plotRounds(workspace).GetPlotSeriesNode().GetTableNode()
    assert table.GetNumberOfRows() == len(workspace.preview.result().rounds)


def test_train_then_apply_to_a_box(stage, workspace, tmp_path):
    other, path = stage.volume(name="Other"), tmp_path / "Modell ä.json"
    with pytest.raises(lst.InputError, match="Other has no box"):
        train(workspace, [other], path)
    Case.of(other).roi = stage.box()
    workspace.options.change(window=3, normalise="full")
    train(workspace, [other], path)
    workspace.wait()
    workspace.options.changedSettings = {}
    assert workspace.status() == "The model was saved as Modell ä.json."
    workspace.choose(stage.volume(name="New", contrast=150))
    workspace.options.useModel = True
    workspace.case.roi = stage.box(np.add(NEIGHBOUR, (1, 2, 0)), (19, 20, 20))
    workspace.wait()
    assert_is_ball(workspace.preview.overlay.segmentation, "1", NEIGHBOUR)
    path.write_text("no model")
    workspace.wait()
    assert path.name in workspace.status()


def test_comparison_with_a_reference(stage, workspace):
    case, reference = workspace.case, stage.segmentation()
    case.useLesions(stage.segmentation())
    stage.fill(
        case.lesions, "Found", lambda points: ball(points, radius=1) | ball(points, np.add(CENTRE, (0, 9, 0)), 0)
    )
    stage.fill(reference, "Truth", lambda points: ball(points, radius=1) | ball(points, NEIGHBOUR, 1))
    compare(workspace, reference, "Truth")
    workspace.wait()
    assert [len(voxels(case.comparison, part)) for part in ("True", "False", "Missed")] == [7, 1, 7]
    scores = dict(row_of(case.scores, row).values() for row in range(case.scores.GetNumberOfRows()))
    assert (scores["Dice"], scores["False lesions"], scores["Volume error (mm³)"]) == ("0.6364", "1", "-6")


def test_the_sample_is_a_series_with_its_truth(scene, phantom):
    sample = loadSample(scene, phantom)
    row = row_of(measure(sample.volume, sample.truth, [TRUTH]))
    assert float(row["Peak enhancement (%)"]) > 50
    assert Case.of(sample.volume).images().phasesInUse() == [0, 1, 2]


@pytest.mark.parametrize("tag", ["GE.B-value", "EchoTime"])
def test_diffusion_and_echoes_are_no_dce(stage, workspace, tag):
    browser, volume = stage.sequence()
    browser.GetMasterSequenceNode().SetAttribute("MultiVolume.FrameIdentifyingDICOMTagName", tag)
    lesions = stage.segmentation()
    stage.fill(lesions, "Ball", ball)
    assert "Wash-out (%)" not in row_of(measure(volume, lesions))
    workspace.choose(volume)
    with pytest.raises(lst.InputError, match="no DCE scan"):
        maps.checkPhases(workspace)


def test_phases_whose_names_say_nothing_can_be_chosen(stage, workspace):
    late, before, early = (stage.volume(name=f"{n}: t1", contrast=c) for n, c in ((11, 140), (5, 0), (7, 200)))
    workspace.choose(late)
    workspace.case.usePhaseVolumes([late, before, early])
    assert workspace.case.phaseVolumes == (before, early, late)
    assert np.shares_memory(workspace.images().leading.array, slicer.util.arrayFromVolume(early))


def test_the_table_has_the_engines_lesion_features(stage, workspace):
    case, options = workspace.case, workspace.options
    case.useLesions(stage.segmentation())
    stage.fill(case.lesions, "Ball", ball)
    options.withFeatures, options.binWidth = True, 5
    workspace.wait()
    mask = workspace.annotations.lesions["Ball"].segment.mask
    expected = lst.lesion_features(readVolume(case.volume, None), mask, bin_width=5)
    row = row_of(case.table)
    assert row == row_of(measure(case.volume, case.lesions, binWidth=5))
    numbers = [float(text) for text in list(row.values())[1:] if text]
    assert all(any(number == pytest.approx(value, rel=1e-5) for number in numbers) for value in expected.values())


def test_a_texture_map_does_not_depend_on_the_box(stage, workspace):
    made = []
    for box in (None, stage.box(CENTRE, (8, 8, 8))):
        workspace.case.useRoi(box)
        workspace.poll()
        maps.mapTexture(workspace, "contrast", made.append)
        workspace.wait()
    whole, part = (readVolume(node, None) for node in made)
    assert part.array.any()
    np.testing.assert_allclose(values_on(part.grid, whole), part.array, atol=1e-5)


def test_a_method_whose_model_cannot_be_saved_is_refused_before_training(workspace):
    workspace.options.change(method="knn")
    with pytest.raises(lst.InputError, match="knn"):
        checkTraining(workspace, [])


def test_a_model_for_whole_images_adds_what_it_finds(workspace, tmp_path, monkeypatch):
    train(workspace, [], tmp_path / "model.json")
    workspace.wait()
    workspace.change(Annotations.cleared)
    searchWithModel(workspace)
    workspace.wait()
    assert "needs a box or a click" in workspace.status()
    monkeypatch.setattr(lst.Model, "needs_roi", False)
    searchWithModel(workspace)
    workspace.wait()
    found = sorted(workspace.annotations.lesions, key=lambda key: voxels(workspace.case.lesions, key)[:, 0].mean())
    for key, centre in zip(found, (CENTRE, NEIGHBOUR), strict=True):
        assert_is_ball(workspace.case.lesions, key, centre)
