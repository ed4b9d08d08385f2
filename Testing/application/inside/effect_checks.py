"""The effect, in Slicer's own Segment Editor."""

import numpy as np
import slicer
from patient import Patient
from user import click, dice, drag, is_in_view, screenshot, settle, slow_worker, voxels


def painted_in_editor():
    """Strokes in two new segments, as for Grow from seeds, and the effect chosen."""
    patient = Patient()
    patient.show()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(node)
    editor.setSourceVolumeNode(patient.volume)
    for stroke in (patient.drag_inside, patient.drag_around):
        slicer.util.findChild(editor, "AddSegmentButton").click()
        editor.setActiveEffectByName("Paint")
        stroke()
    editor.setActiveEffectByName("Lesion self-train")
    options = editor.activeEffect().self().options
    settle(options)
    return patient, editor, options


def preview_of(options, patient):
    return voxels(options.preview.overlay.segmentation, "1", patient.volume)


def check_initialize_paint_apply_and_undo():
    patient, editor, options = painted_in_editor()
    node = editor.segmentationNode()
    lesion, background = node.GetSegmentation().GetSegmentIDs()
    assert not options.ui.acceptButton.enabled
    assert is_in_view(options.ui.acceptButton)
    click(options, "startButton")
    click(options, "show3DButton")
    screenshot("effect")
    assert options.ui.startButton.text == "Search again"
    first = preview_of(options, patient)
    assert dice(first, patient.truth()) > 0.7
    editor.setActiveEffectByName("Paint")
    drag(np.add(patient.centre, (-8, 7, 0)), np.add(patient.centre, (8, 7, 0)))
    settle(options)
    shown, strokes = preview_of(options, patient), voxels(node, lesion, patient.volume)
    assert (voxels(node, background, patient.volume) & first).any()
    assert not (voxels(node, background, patient.volume) & shown).any()
    editor.setActiveEffectByName("Lesion self-train")
    click(options, "acceptButton")
    screenshot("effect-applied")
    assert np.array_equal(voxels(node, lesion, patient.volume), shown)
    assert node.GetSegmentation().ContainsRepresentation("Closed surface")
    assert slicer.mrmlScene.GetFirstNodeByName("Lesion preview") is None
    click(options, "show3DButton")
    editor.undo()
    assert np.array_equal(voxels(node, lesion, patient.volume), strokes)


def check_masking_and_cancel():
    patient, editor, options = painted_in_editor()
    nodes, values = slicer.mrmlScene.GetNumberOfNodes(), slicer.util.arrayFromVolume(patient.volume)
    lowest = np.median(values[patient.truth()]) + 0.5
    click(options, "startButton")
    editor.mrmlSegmentEditorNode().SetSourceVolumeIntensityMaskRange(lowest, values.max())
    editor.mrmlSegmentEditorNode().SetSourceVolumeIntensityMask(True)
    settle(options)
    assert values[preview_of(options, patient)].min() >= lowest
    click(options, "cancelButton")
    assert slicer.mrmlScene.GetNumberOfNodes() == nodes


def check_closing_the_scene_in_mid_run():
    _, _, options = painted_in_editor()
    with slow_worker():
        options.ui.startButton.click()
        slicer.mrmlScene.Clear()
    settle(options)
    assert not options.preview.active
