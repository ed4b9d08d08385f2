"""Scenes that are saved and opened again."""

import tempfile

import qt
import slicer
from panel_checks import cells, select_row
from patient import painted_patient
from user import click, settle


def check_a_saved_scene_comes_back_in_german():
    qt.QLocale.setDefault(qt.QLocale("de_DE"))
    try:
        patient, panel = painted_patient()
        confidence = slicer.util.findChild(panel.widget, "confidenceSetting")
        confidence.value = 0.85
        panel.ui.boxSelector.setCurrentNode(patient.box())
        click(panel, "segmentButton")
        click(panel, "acceptButton")
        select_row(panel, 0)
        click(panel, "reviseButton")
        status, row = panel.ui.statusLabel.text, cells(panel.ui.lesionTable.mrmlTableNode())
        with tempfile.TemporaryDirectory("Prüfung 病变") as folder:
            assert slicer.util.saveScene(f"{folder}/scene.mrb")
            slicer.mrmlScene.Clear()
            settle(panel)
            assert confidence.value != 0.85
            slicer.util.loadScene(f"{folder}/scene.mrb")
        settle(panel)
        assert confidence.value == 0.85
        assert (panel.ui.statusLabel.text, cells(panel.ui.lesionTable.mrmlTableNode())) == (status, row)
        assert panel.ui.boxSelector.currentNode()
        assert status == f"Preview: 1 lesion, {row['Volume (mL)']} mL."
    finally:
        qt.QLocale.setDefault(qt.QLocale.system())


def check_a_saved_preview_leaves_nothing_in_the_data_tree():
    _, panel = painted_patient()
    click(panel, "segmentButton")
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
            click(panel, "cancelButton")
            tree().GetItemChildren(tree().GetSceneItemID(), items := [], True)
            names = "Lesion preview", "Preview", "Lesion probability"
            assert [tree().GetItemLevel(item) for item in items if tree().GetItemName(item) in names] == ["Folder"]
