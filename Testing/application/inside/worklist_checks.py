"""The worklist over many patients. test_crash.py has the one that is killed."""

import gc
import tempfile
from pathlib import Path

import slicer
from cohort import click_on_lesion, close_cohort, open_cohort, table_of, write_cohort
from user import open_panel, press, settle

PATIENTS = 40
_MOST_GROWTH = 20  # MiB over the last thirty patients, whose images take about 500


def memory():
    """Resident MiB, where the system tells."""
    gc.collect()
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) / 256 if status.exists() else 0


def check_forty_patients_leave_nothing_behind():
    panel, nodes, used = open_panel(), [], []
    with tempfile.TemporaryDirectory() as root:
        open_cohort(panel, write_cohort(Path(root, "cohort"), PATIENTS, ".nrrd"))
        try:
            for _ in range(PATIENTS):
                click_on_lesion(panel)
                nodes.append(slicer.mrmlScene.GetNumberOfNodes())
                used.append(memory())
                press("Ctrl+Return")
                settle(panel)
            assert len({row["case"] for row in table_of(Path(root, "cohort-results"))}) == PATIENTS
            assert panel.ui.countLabel.text.endswith(f"{PATIENTS} done")
        finally:
            close_cohort(panel)
    print(f"| nodes {nodes}\n| MiB {[round(each) for each in used]}")
    assert nodes[1:] == nodes[1:2] * (PATIENTS - 1), nodes
    assert min(used[-5:]) - max(used[5:10]) < _MOST_GROWTH, used
