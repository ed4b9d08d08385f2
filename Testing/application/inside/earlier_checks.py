"""Starting from a mask, and from an earlier exam."""

import numpy as np
import slicer
from panel_state import expand, open_on, overview
from patient import Patient
from scipy import ndimage as ndi
from user import click, dab, look_at, press, screenshot, settle, voxels

import lesion_self_train as lst
from lesion_self_train.image.volume import Volume


def swollen(patient):
    return ndi.binary_dilation(patient.truth(), np.ones((1, 3, 3)), 2)


def assert_is_refined(found, patient):
    """As in Python."""
    phantom, rough = patient.sample.phantom, swollen(patient)
    expected = lst.refine(phantom.images, Volume(rough, Volume.of(phantom.truth).grid)).mask
    assert np.array_equal(found, Volume.of(expected).array)
    assert not np.array_equal(found, rough)


def check_a_label_map_is_added_and_refined():
    patient = Patient()
    panel, rough = open_on(patient), swollen(patient)
    theirs = slicer.modules.volumes.logic().CreateAndAddLabelVolume(patient.volume, "Theirs")
    slicer.util.updateVolumeFromArray(theirs, rough.astype(np.uint8))
    slicer.util.setSliceViewerLayers(label=theirs)
    expand(panel, "earlierSection")
    panel.ui.maskSelector.setCurrentNode(theirs)
    click(panel, "addMasksButton")
    press("I")
    settle(panel)
    screenshot("refined")
    (lesion,) = panel.workspace.annotations.lesions
    assert_is_refined(voxels(panel.workspace.case.lesions, lesion, patient.volume), patient)
    click(panel, "undoButton")
    assert np.array_equal(voxels(panel.workspace.case.lesions, lesion, patient.volume), rough)
    expand(panel, None)


def check_the_effect_refines_the_selected_segment():
    patient = Patient()
    patient.show()
    node, rough = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode"), swollen(patient)
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(node)
    editor.setSourceVolumeNode(patient.volume)
    slicer.util.findChild(editor, "AddSegmentButton").click()
    key = editor.currentSegmentID()
    slicer.util.updateSegmentBinaryLabelmapFromArray(rough.astype(np.uint8), node, key, patient.volume)
    editor.setActiveEffectByName("Lesion self-train")
    options = editor.activeEffect().self().options
    settle(options)
    click(options, "refineButton")
    assert_is_refined(voxels(node, key, patient.volume), patient)
    editor.undo()
    assert np.array_equal(voxels(node, key, patient.volume), rough)


def check_a_follow_up_of_an_unchanged_lesion():
    earlier = Patient()
    panel = open_on(earlier)
    dab(earlier.rim)
    settle(panel)
    click(panel, "acceptButton")
    later, moved = Patient(), slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    shift = np.eye(4)
    shift[:3, 3] = 14, -9, 5
    slicer.util.updateTransformMatrixFromArray(moved, shift)
    later.volume.SetAndObserveTransformNodeID(moved.GetID())
    later.show()
    look_at(later.centre + shift[:3, 3])
    settle(panel)
    expand(panel, "earlierSection")
    panel.ui.earlierSelector.setCurrentNode(earlier.volume)
    click(panel, "followUpButton")
    click(panel, "changesButton")
    screenshot("follow-up")
    ((name, *_, volume, diameter),) = overview(panel)
    assert name == "Lesion 1"
    assert max(abs(float(cell.removesuffix(" %"))) for cell in (volume, diameter)) <= 5
    press("D")
    settle(panel)
    assert overview(panel) == [["Lesion 1", "", "", "", "gone", ""]]
    expand(panel, None)
