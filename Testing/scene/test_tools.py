"""Series, units, maps, models and the comparison."""

import numpy as np
import pytest
import slicer

import lesion_self_train as lst
from LesionSelfTrainLib.scene import tools
from LesionSelfTrainLib.scene.exam import Exam
from LesionSelfTrainLib.scene.sample import TRUTH, loadSample
from LesionSelfTrainLib.scene.scripting import measure
from LesionSelfTrainLib.scene.volumes import readVolume

from .stage import CENTRE, NEIGHBOUR, assert_is_ball, ball, both_balls, centred, image_of, voxels


def row_of(table, row=0):
    return {table.GetColumnName(column): table.GetCellText(row, column) for column in range(table.GetNumberOfColumns())}


def multi_volume(stage):
    """A MultiVolume is a scalar volume node with a component for each phase, and these attributes."""
    phases = [slicer.util.arrayFromVolume(stage.volume(contrast=contrast)) for contrast in (0, 200, 140)]
    node = stage.volume()
    node.SetAndObserveImageData(image_of(np.stack(phases, axis=-1)))
    node.SetAttribute("MultiVolume.FrameLabels", "0.0,90.0,180.0")
    node.SetAttribute("MultiVolume.FrameIdentifyingDICOMTagUnits", "s")
    return node


@pytest.mark.parametrize("series", [lambda stage: stage.sequence()[1], multi_volume], ids=["Sequence", "MultiVolume"])
def test_a_series_gives_a_subtraction_and_kinetics(stage, workspace, series):
    workspace.choose(series(stage))
    exam, made = workspace.exam, []
    tools.subtract(workspace, made.append)
    exam.useLesions(stage.segmentation())
    stage.fill(exam.lesions, "Ball", ball)
    workspace.wait()
    assert made == [exam.subtraction]
    assert np.unique(slicer.util.arrayFromVolume(exam.subtraction).round()).tolist() == [0, 200]
    row = row_of(exam.table)
    assert (float(row["Peak enhancement (%)"]), float(row["Wash-out (%)"])) == pytest.approx((200, 20), abs=1)
    values = exam.enhancementChart.GetPlotSeriesNode().GetTableNode()
    assert slicer.util.arrayFromTableColumn(values, "Time (s)").tolist() == [0, 90, 180]
    assert slicer.util.arrayFromTableColumn(values, "1. Ball") == pytest.approx([0, 200, 140], abs=1)
    workspace.choose(exam.subtraction)
    assert workspace.exam == exam


def test_the_chosen_phases_are_the_channels(stage, workspace):
    workspace.choose(stage.sequence((0, 200, 140, 100))[1])
    workspace.exam.chosenPhases, workspace.exam.further = [0, 2], (stage.volume(contrast=50),)
    assert [round(channel.array[15, 22, 18], -1) - 100 for channel in workspace.images().channels()] == pytest.approx(
        [140, 0, 50], abs=20
    )
    workspace.exam.chosenPhases = [1]
    with pytest.raises(lst.InputError, match="needs two phases"):
        workspace.images()


def test_motion_correction_moves_a_further_volume(stage, workspace):
    workspace.exam.further = (stage.volume(lesions=lambda points: both_balls(points - (2, 0, 0))),)
    workspace.exam.correctMotion = True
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
    tools.mapTexture(workspace, "mean", made.append)
    workspace.wait()
    texture = readVolume(made[0], None)
    bright = np.argwhere(texture.array > 250)
    assert texture.grid.world_points(bright.mean(axis=0)) * (-1, -1, 1) == pytest.approx(
        (CENTRE + NEIGHBOUR) / 2, abs=0.5
    )


def test_a_task_for_another_volume_never_lands(stage, workspace):
    made = []
    tools.mapTexture(workspace, "mean", made.append)
    workspace.exam.volume.SetOrigin(1, 2, 3)
    workspace.wait()
    assert not made


def test_the_least_certain_place_and_the_rounds(workspace):
    workspace.segment()
    workspace.wait()
    assert np.linalg.norm(workspace.preview.leastCertainPosition() - CENTRE) < 16
    table = tools.plotRounds(workspace).GetPlotSeriesNode().GetTableNode()
    assert table.GetNumberOfRows() == len(workspace.preview.outline.result.rounds)


def test_train_then_apply_to_a_box(stage, workspace, tmp_path):
    other, path = stage.volume(name="Other"), tmp_path / "Modell ä.json"
    with pytest.raises(lst.InputError, match="Other has no box"):
        tools.train(workspace, [other], path)
    Exam.of(other).box = stage.box()
    workspace.options.change(window=3, normalise="full")
    tools.train(workspace, [other], path)
    workspace.wait()
    workspace.options.changedSettings = {}
    assert workspace.status() == "The model was saved as Modell ä.json."
    workspace.choose(stage.volume(name="New", contrast=150))
    workspace.options.useModel = True
    assert "needs a box" in workspace.status()
    workspace.exam.box = stage.box(np.add(NEIGHBOUR, (1, 2, 0)), (19, 20, 20))
    workspace.segment()
    workspace.wait()
    assert_is_ball(workspace.preview.overlay.segmentation, "1", NEIGHBOUR)
    path.write_text("no model")
    workspace.wait()
    assert path.name in workspace.status()


def test_comparison_with_a_reference(stage, workspace):
    exam, reference = workspace.exam, stage.segmentation()
    exam.useLesions(stage.segmentation())
    stage.fill(
        exam.lesions, "Found", lambda points: ball(points, radius=1) | ball(points, np.add(CENTRE, (0, 9, 0)), 0)
    )
    stage.fill(reference, "Truth", lambda points: ball(points, radius=1) | ball(points, NEIGHBOUR, 1))
    tools.compare(workspace, reference, "Truth")
    workspace.wait()
    assert [len(voxels(exam.comparison, part)) for part in ("True", "False", "Missed")] == [7, 1, 7]
    scores = dict(row_of(exam.scores, row).values() for row in range(exam.scores.GetNumberOfRows()))
    assert (scores["Dice"], scores["False lesions"], scores["Volume error (mm³)"]) == ("0.6364", "1", "-6")


def test_the_sample_is_a_series_with_its_truth(scene, phantom):
    sample = loadSample(scene, phantom)
    row = row_of(measure(sample.volume, sample.truth, [TRUTH]))
    assert float(row["Peak enhancement (%)"]) > 50
    assert Exam.of(sample.volume).phases == [0, 1, 2]
