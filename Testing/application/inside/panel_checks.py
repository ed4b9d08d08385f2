"""The panel, through its widgets."""

import tempfile
from pathlib import Path

import numpy as np
import qt
import SimpleITK as sitk
import slicer
import vtk
from patient import Patient, painted_patient
from user import (
    answer_dialog,
    centre_of_view,
    click,
    dice,
    drag,
    look_at,
    open_panel,
    pause,
    press,
    screenshot,
    settle,
    slow_worker,
    voxels,
)

import lesion_self_train as lst


def preview_of(panel, patient):
    return voxels(panel.preview.overlay.segmentation, "1", patient.volume)


def cells(table, row=0):
    return {table.GetColumnName(column): table.GetCellText(row, column) for column in range(table.GetNumberOfColumns())}


def select_row(panel, row):
    table = panel.ui.lesionTable
    index = table.model().index(row, 0)
    table.setCurrentIndex(index)


def expand(panel, name):
    """Open this section alone."""
    for section in panel.widget.findChildren("ctkCollapsibleButton"):
        section.collapsed = section.objectName not in (name or "paintSection", "resultSection")


def check_from_strokes_to_a_measured_lesion():
    patient = Patient()
    patient.show()
    panel = open_panel()
    patient.paint(panel)
    screenshot("painted")
    click(panel, "segmentButton")
    click(panel, "show3DButton")
    screenshot("preview")
    assert panel.ui.statusLabel.text.startswith("Preview: 1 lesion")
    assert panel.preview.overlay.segmentation.GetSegmentation().ContainsRepresentation("Closed surface")
    click(panel, "show3DButton")
    shown = preview_of(panel, patient)
    assert dice(shown, patient.truth()) > 0.75

    press("A")
    settle(panel)
    screenshot("accepted")
    exam = panel.workspace.exam
    assert np.array_equal(voxels(exam.lesions, exam.lesionIds()[0], patient.volume), shown)
    assert panel.ui.editor.currentSegmentID() == exam.lesionId
    assert slicer.mrmlScene.GetFirstNodeByName("Lesion preview") is None
    row = cells(panel.ui.lesionTable.mrmlTableNode())
    assert abs(float(row["Volume (mL)"]) - shown.sum() * np.prod(patient.volume.GetSpacing()) / 1000) < 0.001
    assert float(row["Peak enhancement (%)"]) > 50
    entry = slicer.vtkSlicerTerminologyEntry()
    terminology = exam.lesions.GetSegmentation().GetNthSegment(0).GetTerminology()
    assert slicer.modules.terminologies.logic().DeserializeTerminologyEntry(terminology, entry)
    assert entry.GetTypeObject().GetCodeMeaning() == "Mass"

    look_at(patient.centre + 20)
    select_row(panel, 0)
    assert np.linalg.norm(centre_of_view() - patient.centre) < 4
    click(panel, "enhancementButton")
    screenshot("enhancement")
    assert slicer.app.layoutManager().plotWidget(0).mrmlPlotViewNode().GetPlotChartNode() is exam.enhancementChart
    click(panel, "reviseButton")
    assert np.array_equal(preview_of(panel, patient), shown)
    click(panel, "clearButton")
    assert panel.ui.statusLabel.text.startswith("Accepted: 1 lesion")


def check_the_outline_follows_strokes_undo_and_the_slider():
    patient, panel = painted_patient()
    click(panel, "segmentButton")
    first = preview_of(panel, patient)
    click(panel, "backgroundButton")
    drag(np.add(patient.centre, (-8, 7, 0)), np.add(patient.centre, (8, 7, 0)))
    settle(panel)
    background = voxels(panel.workspace.exam.strokes, "Background", patient.volume)
    assert (background & first).any()
    assert not (background & preview_of(panel, patient)).any()
    press("2")  # Erase
    drag(np.add(patient.centre, (-8, 7, 0)), np.add(patient.centre, (8, 7, 0)))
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
    panel.ui.editor.setCurrentSegmentID("Lesion")
    slicer.util.findChild(panel.ui.editor, "RemoveSegmentButton").click()
    settle(panel)
    assert "paint on the lesion" in panel.ui.statusLabel.text


def check_cancel_and_closing_in_mid_run():
    _, panel = painted_patient()
    nodes = slicer.mrmlScene.GetNumberOfNodes()
    with slow_worker():
        panel.ui.segmentButton.click()
        assert panel.ui.progressBar.visible
        assert "being computed" in panel.ui.acceptButton.toolTip
        panel.ui.cancelButton.click()
    settle(panel)
    assert slicer.mrmlScene.GetNumberOfNodes() == nodes
    with slow_worker():
        panel.ui.segmentButton.click()
        slicer.mrmlScene.Clear()
    settle(panel)
    assert "no volume" in panel.ui.statusLabel.text


def check_a_box_is_placed_with_the_mouse():
    patient = Patient()
    patient.show()
    panel = open_panel()
    click(panel, "placeBoxButton")
    for side in (-1, 1):
        corner = patient.centre + side * patient.reach * np.array([1, 1, 0])
        drag(corner, corner)
        pause(0.5)  # or the two clicks make a double click
    click(panel, "segmentButton")
    screenshot("box")
    assert dice(preview_of(panel, patient), patient.truth()) > 0.6


def check_patients_stay_apart():
    first, panel = painted_patient()
    second = Patient(1)
    own, foreign = first.box(), second.box()
    panel.ui.boxSelector.setCurrentNode(own)
    slicer.mrmlScene.RemoveNode(own)
    settle(panel)
    assert panel.workspace.exam.box is None
    assert foreign is not panel.ui.boxSelector.currentNode()
    second.show()
    click(panel, "lesionButton")
    assert (
        slicer.app.layoutManager().sliceWidget("Red").sliceLogic().GetBackgroundLayer().GetVolumeNode() is first.volume
    )
    strokes = panel.workspace.exam.strokes
    panel.ui.volumeSelector.setCurrentNode(second.volume)
    settle(panel)
    assert not strokes.GetDisplayVisibility()
    assert not panel.ui.segmentButton.enabled


def check_channels():
    patient, panel = painted_patient()
    expand(panel, "channelsSection")
    ui, exam = panel.ui, panel.workspace.exam
    other = slicer.modules.volumes.logic().CloneVolume(patient.volume, "T2")
    ui.furtherSelector.setCheckState(other, qt.Qt.Checked)
    ui.phasesComboBox.setCheckState(ui.phasesComboBox.model().index(2, 0), qt.Qt.Unchecked)
    assert (exam.further, exam.phases) == ((other,), [0, 1])
    ui.furtherSelector.setCheckState(other, qt.Qt.Unchecked)
    click(panel, "motionCheckBox")
    click(panel, "subtractionButton")
    click(panel, "segmentButton")
    screenshot("channels")
    assert exam.correctMotion
    assert slicer.util.arrayFromVolume(exam.subtraction)[patient.truth()].mean() > 100
    assert len(panel.workspace.images().channels()) == 2
    assert preview_of(panel, patient)[patient.truth()].mean() > 0.75
    ui.phasesComboBox.setCheckState(ui.phasesComboBox.model().index(1, 0), qt.Qt.Unchecked)
    settle(panel)
    assert "needs two phases" in ui.statusLabel.text
    expand(panel, None)


def check_seeing_why():
    patient, panel = painted_patient()
    expand(panel, "whySection")
    click(panel, "segmentButton")
    click(panel, "probabilityCheckBox")
    click(panel, "uncertainButton")
    click(panel, "roundsButton")
    screenshot("why")
    layers = slicer.app.layoutManager().sliceWidget("Red").mrmlSliceCompositeNode()
    assert layers.GetForegroundVolumeID() == panel.preview.overlay.probability.GetID()
    assert np.linalg.norm(centre_of_view() - panel.preview.leastCertainPosition()) < 2
    assert panel.workspace.exam.roundsChart.GetNumberOfPlotSeriesNodes() == 2
    click(panel, "probabilityCheckBox")
    assert not layers.GetForegroundVolumeID()
    panel.ui.boxSelector.setCurrentNode(patient.box())
    assert panel.ui.textureComboBox.count == 39
    panel.ui.textureComboBox.currentText = "Entropy"
    click(panel, "textureButton")
    screenshot("texture")
    assert slicer.mrmlScene.GetNodeByID(layers.GetBackgroundVolumeID()).GetName().endswith("entropy")
    expand(panel, None)


def check_train_and_apply():
    _, panel = painted_patient()
    expand(panel, "modelSection")
    first, other = panel.ui.volumeSelector.currentNode(), Patient(1)
    panel.ui.unlabelledSelector.setCheckState(other.volume, qt.Qt.Checked)
    assert "has no box" in panel.ui.trainButton.toolTip
    panel.ui.volumeSelector.setCurrentNode(other.volume)
    panel.ui.boxSelector.setCurrentNode(other.box())
    panel.ui.volumeSelector.setCurrentNode(first)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "Modell ä.json")
        answer_dialog(lambda dialog: (dialog.findChild("QLineEdit").setText(str(path)), dialog.accept()))
        click(panel, "trainButton")
        assert Path(panel.ui.modelPathEdit.currentPath) == path
        panel.ui.volumeSelector.setCurrentNode(other.volume)
        look_at(other.centre)
        click(panel, "useModelCheckBox")
        click(panel, "segmentButton")
        screenshot("model")
        expected = lst.load_model(path).apply(other.sample.phantom.images, panel.workspace.inputs().readBox())
        assert np.array_equal(preview_of(panel, other), sitk.GetArrayFromImage(expected.mask))
        assert preview_of(panel, other)[other.truth()].mean() > 0.5
    expand(panel, None)


def check_another_method_against_the_reference():
    patient, panel = painted_patient()
    expand(panel, "compareSection")
    methods = slicer.util.findChild(panel.widget, "methodSetting")
    assert methods.currentText == "impst"
    panel.ui.boxSelector.setCurrentNode(patient.box())
    methods.currentText = "impst-paper"
    click(panel, "segmentButton")
    assert panel.preview.outline.result.settings.method == "impst-paper"
    panel.ui.referenceSelector.setCurrentNode(patient.sample.truth)
    panel.ui.referenceSelector.setCurrentSegmentID("Truth")
    click(panel, "compareButton")
    screenshot("comparison")
    found, truth, exam = preview_of(panel, patient), patient.truth(), panel.workspace.exam
    assert abs(float(cells(panel.ui.scoreTable.mrmlTableNode())["Value"]) - dice(found, truth)) < 1e-3
    assert np.array_equal(voxels(exam.comparison, "Missed", patient.volume), truth & ~found)
    click(panel, "overlayCheckBox")
    assert not exam.comparison.GetDisplayVisibility()
    expand(panel, "advancedSection")
    screenshot("advanced")
    expand(panel, None)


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
    click(panel, "segmentButton")
    screenshot("warped")
    click(panel, "acceptButton")
    assert np.linalg.norm(panel.workspace.positionOf(0) - patient.centre) < np.linalg.norm(shift) / 2


def check_a_photograph_and_all_like_them():
    y, x = np.ogrid[:120, :200]
    moles = (np.hypot(x - 50, y - 60) < 18) | (np.hypot(x - 150, y - 60) < 14)
    colours = np.where(moles[..., None], (120, 70, 50), (220, 170, 150)) + np.random.default_rng(0).normal(
        0, 6, (120, 200, 3)
    )
    with tempfile.TemporaryDirectory() as folder:
        sitk.WriteImage(sitk.GetImageFromArray(colours.astype(np.uint8), isVector=True), f"{folder}/skin.png")
        slicer.util.loadVolume(f"{folder}/skin.png", {"singleFile": True})
    panel = open_panel()
    for key, start, end in (("L", (-42, -60, 0), (-58, -60, 0)), ("B", (-30, -25, 0), (-110, -25, 0))):
        press(key)
        drag(start, end)
    slicer.util.findChild(panel.widget, "scopeSetting").currentText = "All like them"
    click(panel, "segmentButton")
    click(panel, "acceptButton")
    screenshot("photograph")
    total = cells(panel.ui.lesionTable.mrmlTableNode(), 2)
    assert total["Lesion"] == "Total: 2 lesions"
    assert abs(int(total["Area (pixels)"]) / moles.sum() - 1) < 0.25


def check_a_further_tissue_class():
    patient, panel = painted_patient()
    slicer.util.findChild(panel.ui.editor, "AddSegmentButton").click()
    panel.ui.editor.setActiveEffectByName("Paint")
    panel.ui.boxSelector.setCurrentNode(patient.box())
    drag(np.add(patient.centre, (-20, -20, 0)), np.add(patient.centre, (-14, -24, 0)))
    click(panel, "segmentButton")
    screenshot("classes")
    click(panel, "acceptButton")
    assert panel.workspace.exam.lesions.GetSegmentation().GetNumberOfSegments() == 2
    assert panel.ui.statusLabel.text.startswith("Accepted: 1 lesion")
