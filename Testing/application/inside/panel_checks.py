"""Outlining and reviewing in the panel, through its widgets."""

import tempfile

import numpy as np
import qt
import SimpleITK as sitk
import slicer
import vtk
from panel_state import cells, open_on, overview, preview_of
from patient import Patient, painted_patient
from user import (
    centre_of_view,
    click,
    dab,
    dice,
    drag,
    hover,
    is_in_view,
    look_at,
    open_panel,
    pause,
    press,
    screenshot,
    settle,
    slow_worker,
    voxels,
    wait_until,
)

from lesion_self_train.image.volume import Volume
from LesionSelfTrainLib.scene.mrml.segments import Segment, newSegmentation, writeSegments


def layout_of(panel):
    """Where the image and the main controls are."""
    controls = slicer.app.layoutManager().sliceWidget("Red"), panel.ui.acceptButton, panel.ui.saveButton
    return [(control.mapToGlobal(qt.QPoint(0, 0)), control.size) for control in controls]


def check_from_one_click_to_a_measured_lesion():
    patient = Patient()
    panel = open_on(patient)
    layout = layout_of(panel)
    assert all(map(is_in_view, (panel.ui.cohortButton, panel.ui.lesionTable, panel.ui.saveButton)))
    dab(patient.rim)
    settle(panel)
    screenshot("one-click")
    assert panel.ui.statusLabel.text.startswith("Preview: 1 lesion")
    shown = preview_of(panel, patient)

    press("K")
    settle(panel)
    screenshot("accepted")
    case, (lesion,) = panel.workspace.case, panel.workspace.annotations.lesions
    assert np.array_equal(voxels(case.lesions, lesion, patient.volume), shown)
    assert slicer.mrmlScene.GetFirstNodeByName("Lesion preview") is None
    ((name, size, _, kinetics),) = overview(panel)
    assert (name, size) == ("Lesion 1", f"{shown.sum() * np.prod(patient.volume.GetSpacing()) / 1000:.3f} mL")
    assert kinetics in ("persistent", "plateau", "wash-out")
    entry = slicer.vtkSlicerTerminologyEntry()
    terminology = case.lesions.GetSegmentation().GetNthSegment(0).GetTerminology()
    assert slicer.modules.terminologies.logic().DeserializeTerminologyEntry(terminology, entry)
    assert entry.GetTypeObject().GetCodeMeaning() == "Mass"

    press("Z")
    settle(panel)
    assert not overview(panel)
    assert np.array_equal(preview_of(panel, patient), shown)
    for button in ("backgroundButton", "eraseButton", "roiButton", "redoButton"):
        click(panel, button)
        assert layout_of(panel) == layout
    click(panel, "kineticsCheckBox")
    click(panel, "enhancementButton")
    screenshot("kinetics")
    assert slicer.app.layoutManager().plotWidget(0).mrmlPlotViewNode().GetPlotChartNode() is case.enhancementChart
    click(panel, "tableButton")
    assert slicer.app.layoutManager().tableWidget(0).mrmlTableViewNode().GetTableNode() is case.table


def check_the_outline_follows_strokes_undo_and_the_slider():
    patient, panel = painted_patient()
    first, line = preview_of(panel, patient), np.add(patient.centre, [(-8, 7, 0), (8, 7, 0)])
    press("N")
    drag(*line)
    settle(panel)
    background = voxels(panel.workspace.case.seeds, "Background", patient.volume)
    assert (background & first).any()
    assert not (background & preview_of(panel, patient)).any()
    press("E")
    drag(*line)
    settle(panel)
    assert (background & preview_of(panel, patient)).any()
    click(panel, "clearButton")
    assert panel.preview.outline is None
    for _ in range(3):
        press("Z")
    settle(panel)
    assert np.array_equal(preview_of(panel, patient), first)
    sizes = []
    for threshold in (0.1, 0.9):
        panel.ui.thresholdSlider.value = threshold
        settle(panel)
        sizes.append(preview_of(panel, patient).sum())
    assert sizes[0] > first.sum() > sizes[1]


def check_accept_is_offered_after_every_update():
    _, panel = painted_patient()
    for number in range(40):
        panel.ui.thresholdSlider.value = 0.3 + number / 100
        wait_until(lambda: panel.ui.acceptButton.enabled, seconds=5)


def check_slicers_keys_stay_slicers():
    patient, panel = painted_patient()
    view = slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode()
    offset = view.GetSliceOffset()
    hover(patient.centre)
    for key in "AB":
        press(key)
    settle(panel)
    assert view.GetSliceOffset() != offset
    assert panel.ui.lesionButton.checked
    assert not overview(panel)
    for opacity in (0, 1):
        press("G")
        settle(panel)
        nodes = panel.workspace.case.seeds, panel.preview.overlay.segmentation
        assert [node.GetDisplayNode().GetOpacity() for node in nodes] == [opacity] * 2


def check_cancel_and_closing_in_mid_run():
    patient = Patient()
    panel = open_on(patient)
    with slow_worker():
        dab(patient.rim)
        pause()
        screenshot("working")
        assert panel.ui.progressBar.visible
        assert "being computed" in panel.ui.acceptButton.toolTip
        panel.ui.cancelButton.click()
    settle(panel)
    assert panel.preview.outline is None
    with slow_worker():
        panel.ui.searchButton.click()
        slicer.mrmlScene.Clear()
    settle(panel)
    assert "Load an image" in panel.ui.statusLabel.text


def check_a_box_is_placed_with_the_mouse():
    patient = Patient()
    panel = open_on(patient)
    click(panel, "roiButton")
    for side in (-1, 1):
        dab(patient.centre + side * patient.reach * np.array([1, 1, 0]))
        pause(0.5)  # or the two clicks make a double click
    settle(panel)
    screenshot("box")
    width, height, depth = panel.workspace.case.roi.GetSize()
    assert np.allclose([width, height, depth], [2 * patient.reach] * 2 + [patient.volume.GetSpacing()[2]], atol=1)
    assert panel.ui.lesionButton.checked
    assert preview_of(panel, patient).any(axis=(1, 2)).sum() > 6


def check_patients_stay_apart():
    first, panel = painted_patient()
    click(panel, "acceptButton")
    lesions, second = panel.workspace.case.lesions, Patient(1)
    second.show()
    settle(panel)
    assert panel.ui.volumeSelector.currentNode() is second.volume
    assert not any((lesions.GetDisplayVisibility(), overview(panel), panel.ui.acceptButton.enabled))
    second.paint(panel)
    assert dice(preview_of(panel, second), second.truth()) > 0.7
    panel.ui.volumeSelector.setCurrentNode(first.volume)
    settle(panel)
    assert "not accepted yet" in panel.ui.statusLabel.text
    assert (lesions.GetDisplayVisibility(), len(overview(panel))) == (True, 1)
    own, foreign = first.box(), second.box()
    panel.ui.roiSelector.setCurrentNode(own)
    slicer.mrmlScene.RemoveNode(own)
    settle(panel)
    assert panel.workspace.case.roi is None
    assert foreign is not panel.ui.roiSelector.currentNode()


def check_painting_on_a_warped_volume():
    patient = Patient()
    shift = np.array([9.0, -6, 4])
    warp = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    source, target, spline = vtk.vtkPoints(), vtk.vtkPoints(), vtk.vtkThinPlateSplineTransform()
    for point, movement in [(patient.centre, shift), *((np.multiply(at, 600) - 300, 0) for at in np.ndindex(2, 2, 2))]:
        source.InsertNextPoint(point + movement)
        target.InsertNextPoint(point)
    spline.SetBasisToR()
    spline.SetSourceLandmarks(source)
    spline.SetTargetLandmarks(target)
    warp.SetAndObserveTransformFromParent(spline)
    patient.volume.SetAndObserveTransformNodeID(warp.GetID())
    patient.centre += shift
    patient.show()
    panel = open_panel()
    patient.paint(panel)
    settle(panel)
    screenshot("warped")
    click(panel, "acceptButton")
    look_at(patient.centre + 20)
    press("J")
    assert np.linalg.norm(centre_of_view() - patient.centre) < np.linalg.norm(shift) / 2


def check_a_photograph_and_all_like_them():
    y, x = np.ogrid[:120, :200]
    moles = (np.hypot(x - 50, y - 60) < 18) | (np.hypot(x - 150, y - 60) < 14)
    colours = np.where(moles[..., None], (120, 70, 50), (220, 170, 150)) + np.random.default_rng(0).normal(
        0, 6, (120, 200, 3)
    )
    with tempfile.TemporaryDirectory() as folder:
        sitk.WriteImage(sitk.GetImageFromArray(colours.astype(np.uint8)[None], isVector=True), f"{folder}/skin.nrrd")
        slicer.util.loadVolume(f"{folder}/skin.nrrd", {"singleFile": True})
    panel = open_panel()
    for key, start, end in (("L", (-42, -60, 0), (-58, -60, 0)), ("N", (-30, -25, 0), (-110, -25, 0))):
        press(key)
        drag(start, end)
    click(panel, "allButton")
    click(panel, "acceptButton")
    screenshot("photograph")
    assert [row[0] for row in overview(panel)] == ["Lesion 1", "Lesion 2"]
    assert abs(int(cells(panel.workspace.case.table, 2)["Area (pixels)"]) / moles.sum() - 1) < 0.25


def check_review_by_key():
    patient = Patient()
    panel, node = open_on(patient), newSegmentation(patient.volume, "theirs", None)
    grid = panel.workspace.images().leading.grid
    cubes = [Volume(np.ones((3, 3, 3), bool), grid.cropped((slice(at, at + 3),) * 3)) for at in (10, 16, 30)]
    writeSegments(node, {name: Segment(name, (0, 1, 0), cube) for name, cube in zip("ABC", cubes, strict=True)}, None)
    panel.ui.lesionsSelector.setCurrentNode(node)

    def after(*keys):
        for key in keys:
            press(key)
        settle(panel)
        return [row[0] for row in overview(panel)]

    after("Shift+J")
    assert np.allclose(centre_of_view(), cubes[2].grid.world_points((1, 1, 1)) * (-1, -1, 1), atol=1)
    assert after("J", "M") == ["A", "C"]
    assert after("Shift+M") == ["A", "Lesion 1", "C"]
    assert after("J", "D") == ["A", "C"]
    press("F2")
    editor = panel.ui.lesionTable.findChild("QLineEdit")
    editor.text = "Node"
    qt.QApplication.sendEvent(editor, qt.QKeyEvent(qt.QEvent.KeyPress, qt.Qt.Key_Return, qt.Qt.NoModifier))
    assert after() == ["A", "Node"]
    after("C")
    assert panel.ui.statusLabel.text.startswith("Editing Node")
    assert after("Z", "Z", "Z", "Z", "Z") == ["A", "B", "C"]
