"""Loading, the sample, the self-test and the install."""

import subprocess
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import slicer
from user import click, open_panel, screenshot


def check_loading_imports_nothing_heavy():
    heavy = {"SimpleITK", "sklearn", "skimage", "scipy.ndimage", "LesionSelfTrainLib.scene", "lesion_self_train.image"}
    assert "LesionSelfTrain" in slicer.loadedAtStart
    assert not heavy & slicer.loadedAtStart


def check_the_self_test():
    slicer.selfTests["LesionSelfTrain"](msec=1)


def check_the_empty_panel_explains_itself():
    panel = open_panel()
    screenshot("empty")
    assert panel.ui.statusLabel.text == "Load an image, or open a cohort."
    for name in ("lesionButton", "acceptButton", "trainButton", "compareButton"):
        assert not getattr(panel.ui, name).enabled
        assert "Load an image" in getattr(panel.ui, name).toolTip
    ours = ("Button", "Selector", "CheckBox", "ComboBox", "Slider", "Table", "Edit", "Setting", "SpinBox")
    controls = [child for child in panel.widget.findChildren("QWidget") if not panel.ui.editor.isAncestorOf(child)]
    controls = [child for child in controls if child.objectName[:1].islower()]  # the rest are Slicer's
    bare = [child.objectName for child in controls if child.objectName.endswith(ours) and not child.toolTip]
    assert not bare, bare


def check_the_sample_data_entry():
    slicer.util.selectModule("SampleData")
    slicer.util.findChild(slicer.util.getModuleWidget("SampleData").parent, "BreastPhantomPushButton").click()
    panel = open_panel()
    assert panel.ui.volumeSelector.currentNode().GetName().startswith("BreastPhantom")
    assert panel.ui.phasesComboBox.count == 3
    assert panel.ui.statusLabel.text == "Click on a lesion in the image."


def check_a_declined_or_failed_install_changes_nothing():
    """Slicer's own dialog and pip are replaced, so that the test leaves the installation alone."""
    from patient import painted_patient

    from LesionSelfTrainLib.gui.install import ensurePackages

    def refuse(error, requirements, constraints, **options):
        assert f"numpy=={np.__version__}" in constraints.read_text("utf-8").split()
        raise error

    _, panel = painted_patient()
    nodes = slicer.mrmlScene.GetNumberOfNodes()
    for error, message in (
        (RuntimeError("User declined"), "agree to install"),
        (subprocess.CalledProcessError(1, "pip"), "could not be installed"),
    ):
        ensurePackages.cache_clear()
        with (
            mock.patch("slicer.packaging.pip_check", return_value=False),
            mock.patch("slicer.packaging.pip_ensure", side_effect=partial(refuse, error)),
        ):
            click(panel, "searchButton")
        assert message in panel.ui.statusLabel.text
        assert slicer.mrmlScene.GetNumberOfNodes() == nodes


def check_reload_leaves_one_working_panel():
    from patient import painted_patient

    _, old = painted_patient()
    slicer.util.reloadScriptedModule("LesionSelfTrain")
    panel = open_panel()
    assert panel is not old
    assert panel.ui.statusLabel.text.startswith("Preview: 1 lesion")
    assert len(slicer.util.getNodes("Lesion preview", useLists=True)["Lesion preview"]) == 1


def check_the_manuals_scripts():
    """That of the first release too."""
    manual = (Path(__file__).parents[3] / "docs" / "panel.md").read_text("utf-8")
    released = Path(__file__).with_name("released_script.txt").read_text("utf-8")
    for script in {manual.split("```python\n")[1].split("```")[0], released}:
        exec(script, names := {"slicer": slicer})
        assert 4 < float(names["table"].GetCellText(0, 1)) < 16
