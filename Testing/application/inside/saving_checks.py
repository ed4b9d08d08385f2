"""Scenes that are saved and opened again."""

import tempfile
from pathlib import Path

import qt
import slicer
from panel_state import overview
from patient import Patient, painted_patient
from user import click, dab, open_panel, settle


def check_a_saved_scene_comes_back_in_german():
    qt.QLocale.setDefault(qt.QLocale("de_DE"))
    try:
        patient, panel = painted_patient()
        confidence = slicer.util.findChild(panel.widget, "confidenceSetting")
        confidence.value = 0.85
        panel.ui.roiSelector.setCurrentNode(patient.box())
        settle(panel)
        click(panel, "acceptButton")
        click(panel, "editButton")
        assert panel.ui.roiSelector.currentNode()
        status, row = panel.ui.statusLabel.text, overview(panel)
        with tempfile.TemporaryDirectory("Prüfung 病变") as folder:
            assert slicer.util.saveScene(f"{folder}/scene.mrb")
            slicer.mrmlScene.Clear()
            settle(panel)
            assert confidence.value != 0.85
            slicer.util.loadScene(f"{folder}/scene.mrb")
        settle(panel)
        assert confidence.value == 0.85
        assert (panel.ui.statusLabel.text, overview(panel)) == (status, row)
        assert panel.ui.roiSelector.currentNode()
        assert status == f"Editing Lesion 1: 1 lesion, {row[0][1]}. Correct it, then accept."
    finally:
        qt.QLocale.setDefault(qt.QLocale.system())


def check_a_saved_preview_leaves_nothing_in_the_data_tree():
    _, panel = painted_patient()
    click(panel, "probabilityCheckBox")
    click(panel, "show3DButton")
    tree = slicer.mrmlScene.GetSubjectHierarchyNode  # a tree that outlived its scene would log warnings
    tree().CreateFolderItem(tree().GetSceneItemID(), "Lesion preview")  # the user's own, which must stay
    with tempfile.TemporaryDirectory() as folder:
        assert slicer.util.saveScene(f"{folder}/scene.mrb")
        click(panel, "probabilityCheckBox")
        click(panel, "show3DButton")
        for clear in (False, True):
            slicer.mrmlScene.Clear()
            slicer.util.loadScene(f"{folder}/scene.mrb", {"clear": clear})
            settle(panel)
            click(panel, "clearButton")
            tree().GetItemChildren(tree().GetSceneItemID(), items := [], True)
            names = "Lesion preview", "Preview", "Lesion probability"
            assert [tree().GetItemLevel(item) for item in items if tree().GetItemName(item) in names] == ["Folder"]


def check_a_scene_opens_on_the_patient_it_was_saved_on():
    _, panel = painted_patient()
    click(panel, "acceptButton")
    last = Patient(1)
    last.show()
    settle(panel)
    dab(last.rim)
    settle(panel)
    click(panel, "acceptButton")
    before = last.volume.GetName(), overview(panel)
    with tempfile.TemporaryDirectory() as folder:
        assert slicer.util.saveScene(f"{folder}/scene.mrb")
        slicer.mrmlScene.Clear()
        settle(panel)
        slicer.util.loadScene(f"{folder}/scene.mrb")
    settle(panel)
    assert (panel.ui.volumeSelector.currentNode().GetName(), overview(panel)) == before


def check_a_scene_of_format_1_opens():
    panel = open_panel()
    slicer.util.loadScene(str(Path(__file__).parents[2] / "scene" / "scene-1.mrb"))
    settle(panel)
    assert [row[0] for row in overview(panel)] == ["Lesion 1"]
    click(panel, "editButton")
    assert panel.ui.roiSelector.currentNode()
    assert panel.ui.acceptButton.enabled
