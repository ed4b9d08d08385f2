"""The panel's collapsed sections, through their widgets."""

import tempfile
from pathlib import Path

import numpy as np
import qt
import SimpleITK as sitk
import slicer
from panel_state import cells, expand, preview_of
from patient import Patient, painted_patient
from user import (
    answer_dialog,
    centre_of_view,
    click,
    dice,
    drag,
    look_at,
    screenshot,
    settle,
    voxels,
)

import lesion_self_train as lst


def check_channels():
    patient, panel = painted_patient()
    expand(panel, "imagesSection")
    ui, case = panel.ui, panel.workspace.case
    other = slicer.modules.volumes.logic().CloneVolume(patient.volume, "T2")
    ui.furtherSelector.setCheckState(other, qt.Qt.Checked)
    ui.phasesComboBox.setCheckState(ui.phasesComboBox.model().index(2, 0), qt.Qt.Unchecked)
    assert (case.further, case.images().phasesInUse()) == ((other,), [0, 1])
    ui.furtherSelector.setCheckState(other, qt.Qt.Unchecked)
    click(panel, "motionCheckBox")
    click(panel, "subtractionButton")
    settle(panel)
    screenshot("channels")
    assert case.correctMotion
    assert slicer.util.arrayFromVolume(case.subtraction)[patient.truth()].mean() > 100
    assert len(panel.workspace.images().channels()) == 2
    assert preview_of(panel, patient)[patient.truth()].mean() > 0.75
    ui.phasesComboBox.setCheckState(ui.phasesComboBox.model().index(1, 0), qt.Qt.Unchecked)
    settle(panel)
    assert "needs two phases" in ui.statusLabel.text
    expand(panel, None)


def check_seeing_why():
    patient, panel = painted_patient()
    expand(panel, "inspectSection")
    settle(panel)
    click(panel, "probabilityCheckBox")
    click(panel, "uncertainButton")
    click(panel, "roundsButton")
    screenshot("why")
    layers = slicer.app.layoutManager().sliceWidget("Red").mrmlSliceCompositeNode()
    assert layers.GetForegroundVolumeID() == panel.preview.overlay.probability.GetID()
    assert np.linalg.norm(centre_of_view() - panel.preview.leastCertainPosition()) < 2
    assert panel.workspace.case.roundsChart.GetNumberOfPlotSeriesNodes() == 2
    click(panel, "probabilityCheckBox")
    assert not layers.GetForegroundVolumeID()
    panel.ui.roiSelector.setCurrentNode(patient.box())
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
    panel.ui.roiSelector.setCurrentNode(other.box())
    panel.ui.volumeSelector.setCurrentNode(first)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "Modell ä.json")
        answer_dialog(lambda dialog: (dialog.findChild("QLineEdit").setText(str(path)), dialog.accept()))
        click(panel, "trainButton")
        assert Path(panel.ui.modelPathEdit.currentPath) == path
        panel.ui.volumeSelector.setCurrentNode(other.volume)
        look_at(other.centre)
        click(panel, "useModelCheckBox")
        settle(panel)
        screenshot("model")
        expected = lst.load_model(path).apply(
            other.sample.phantom.images,
            panel.workspace.annotations.roi.mask(panel.workspace.images().leading.grid, None),
        )
        assert np.array_equal(preview_of(panel, other), sitk.GetArrayFromImage(expected.mask))
        assert preview_of(panel, other)[other.truth()].mean() > 0.5
    expand(panel, None)


def check_another_method_against_the_reference():
    patient, panel = painted_patient()
    expand(panel, "compareSection")
    methods = slicer.util.findChild(panel.widget, "methodSetting")
    assert methods.currentText == "impst"
    panel.ui.roiSelector.setCurrentNode(patient.box())
    methods.currentText = "impst-paper"
    settle(panel)
    assert panel.preview.result().settings.method == "impst-paper"
    panel.ui.referenceSelector.setCurrentNode(patient.sample.truth)
    panel.ui.referenceSelector.setCurrentSegmentID("Truth")
    click(panel, "compareButton")
    screenshot("comparison")
    found, truth, case = preview_of(panel, patient), patient.truth(), panel.workspace.case
    assert abs(float(cells(panel.ui.scoreTable.mrmlTableNode())["Value"]) - dice(found, truth)) < 1e-3
    assert np.array_equal(voxels(case.comparison, "Missed", patient.volume), truth & ~found)
    click(panel, "overlayCheckBox")
    assert not case.comparison.GetDisplayVisibility()
    expand(panel, "advancedSection")
    screenshot("advanced")
    expand(panel, None)


def check_a_further_tissue_class():
    patient, panel = painted_patient()
    answer_dialog(lambda dialog: (dialog.findChild("QLineEdit").setText("Oedema"), dialog.accept()))
    click(panel, "addTissueButton")
    panel.ui.roiSelector.setCurrentNode(patient.box())
    drag(np.add(patient.centre, (-20, -20, 0)), np.add(patient.centre, (-14, -24, 0)))
    settle(panel)
    screenshot("classes")
    click(panel, "acceptButton")
    assert panel.workspace.case.lesions.GetSegmentation().GetNumberOfSegments() == 2
    assert panel.ui.statusLabel.text.startswith("Accepted: 1 lesion")
