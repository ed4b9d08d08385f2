"""Three patients with separate phase files go from a folder to masks and one table, through a killed Slicer."""

import csv
import sys

import pytest

from .launch import INSIDE, find_slicer, run_in_slicer


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere it would use your own Slicer settings")
@pytest.mark.skipif(find_slicer() is None, reason="Slicer was not found; set SLICER_EXECUTABLE or put it on the PATH")
def test_the_work_resumes_after_slicer_is_killed(tmp_path):
    killed = run_in_slicer(INSIDE / "afternoon.py", tmp_path, home=tmp_path)
    assert (tmp_path / "shown.npy").exists(), killed.stdout[-3000:]
    assert killed.returncode != 0
    resumed = run_in_slicer(INSIDE / "afternoon.py", tmp_path, home=tmp_path)
    assert "The afternoon is over" in resumed.stdout, resumed.stdout[-3000:]
    results = tmp_path / "cohort-results"
    assert sorted(path.name for path in results.glob("*.nrrd")) == [f"P0{number}.seg.nrrd" for number in range(3)]
    with (results / "measurements.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["case"] for row in rows] == ["P00", "P01", "P02"]
    assert all(float(row["early_enhancement_pct"]) > 50 for row in rows)
