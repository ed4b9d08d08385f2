"""Runs inside Slicer, twice: `afternoon.py FOLDER`. The first run stops in the second patient, to be killed."""

import os
import signal
import sys
import traceback
from pathlib import Path

import numpy as np
import slicer

sys.path.insert(0, str(Path(__file__).parent))

from cohort import centre_of, click_on_lesion, close_cohort, open_cohort, table_of, write_cohort
from user import dab, open_panel, press, settle, voxels

from LesionSelfTrainLib.gui.install import ensurePackages

ROOT = Path(sys.argv[1])


def outline_of(panel):
    return voxels(panel.preview.overlay.segmentation, "1", panel.workspace.case.volume)


def save_and_next(panel):
    """The one action that a patient takes besides painting."""
    press("Ctrl+Return")
    settle(panel)


def before_the_crash(panel):
    open_cohort(panel, write_cohort(ROOT / "cohort", 3))
    click_on_lesion(panel)
    save_and_next(panel)
    click_on_lesion(panel)
    press("N")
    dab(np.add(centre_of(1), (5, 0, 0)))
    settle(panel)
    np.save(ROOT / "shown.npy", outline_of(panel))
    os.kill(os.getpid(), signal.SIGKILL)


def after_the_crash(panel):
    assert panel.ui.patientComboBox.currentText == "P01 (unfinished)", panel.ui.statusLabel.text
    shown = np.load(ROOT / "shown.npy")
    assert np.array_equal(outline_of(panel), shown)
    save_and_next(panel)
    click_on_lesion(panel)
    save_and_next(panel)
    assert panel.ui.countLabel.text == "3 of 3, 3 done"
    assert int(table_of(ROOT / "cohort-results")[1]["voxels"]) == shown.sum()
    close_cohort(panel)
    print("The afternoon is over")


try:
    ensurePackages(forWorklist=True, evenInTests=True)
    (after_the_crash if (ROOT / "cohort").exists() else before_the_crash)(open_panel())
except Exception:
    traceback.print_exc()
finally:
    slicer.util.exit()
