"""`measure` on one case and on cohorts, with phases however they come."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.cohort.listing import list_cases
from lesion_self_train.cohort.results import Results, Status
from lesion_self_train.files import cohort
from lesion_self_train.files.case import CaseFiles

RISES = (0, 150, 140, 130, 120, 110, 100)


def rows_of(done):
    assert (done.code, done.err) == (0, "")
    return list(csv.DictReader(io.StringIO(done.out)))


def write_phases(case, names, rises=RISES):
    phases = [sitk.Cast(case.truth, sitk.sitkInt16) * rise + 100 for rise in rises]
    for name, phase in zip(names, phases, strict=False):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        sitk.WriteImage(phase, name)
    sitk.WriteImage(case.truth, "mask.nrrd")
    return phases


def test_one_case_gives_the_numbers_of_the_python_call(cli, case, write_case):
    write_case(Path("p1"))
    (row,) = rows_of(cli("measure", "p1/image.nrrd", "--mask", "p1/truth.nrrd", "--bin-width", 10))
    voxels = sitk.GetArrayViewFromImage(case.truth).sum()
    assert (row["case"], row["lesion"], float(row["volume_ml"])) == ("p1", "Lesion 1", voxels * 2 / 1000)
    assert [float(row[key]) for key in ("r_mm", "a_mm", "s_mm", "bin_width")] == [23, -23, 112, 10]
    for name, value in lst.lesion_features(case.image, case.truth, bin_width=10).items():
        (column,) = (key for key in row if key.startswith(name))
        assert float(row[column]) == pytest.approx(value, rel=1e-6)
    assert "hot_spot_type" not in row


def test_phases_give_the_same_row_and_channels_however_they_come(cli, case):
    named = ["a/pre.nii.gz", *(f"a/post{number}.nii.gz" for number in range(1, 7))]
    unnamed = [f"{letter}.nrrd" for letter in "tuvwxyz"]
    write_phases(case, unnamed)
    phases = write_phases(case, named)
    sitk.WriteImage(sitk.JoinSeries(phases), "4d.nrrd")
    sitk.WriteImage(sitk.Compose(phases), "vector.nrrd")
    Path("list.csv").write_text(
        f"case,{','.join(f'phase_{n}' for n in range(7))},mask\nb,{','.join(unnamed)},mask.nrrd"
    )
    forms = [named, [*unnamed, "--phases"], ["4d.nrrd"], ["vector.nrrd"], ["4d.nrrd", "--channels", "2,1"]]
    rows = [rows_of(cli("measure", *form, "--mask", "mask.nrrd"))[0] for form in forms]
    rows += rows_of(cli("measure", "list.csv"))
    assert all({**row, "case": ""} == {**rows[0], "case": ""} for row in rows)
    expected = {"hot_spot_type": "wash-out", "early_enhancement_pct": "150.0", "mean_intensity": "250.0"}
    assert expected.items() <= rows[0].items()
    for files in (*cohort.list_cases("a"), *cohort.list_cases("list.csv"), CaseFiles("", (Path("4d.nrrd"),))):
        assert [image[17, 13, 6] for image in files.read().images] == [250, 100, 230, 220, 200]


def test_times_come_from_an_option_or_the_manifest(cli, refusal, case):
    names = ["pre.nrrd", "early.nrrd", "late.nrrd"]
    write_phases(case, names)
    Path("list.csv").write_text(f"pre,early,late,mask,phase_times_s\n{','.join(names)},mask.nrrd,10 100 400")
    for words in ([*names, "--mask", "mask.nrrd", "--times", "0,90,390"], ["list.csv"]):
        (row,) = rows_of(cli("measure", *words))
        assert (row["phase_times_s"], row["hot_spot_time_to_peak_s"]) == ("0.0 | 90.0 | 390.0", "90.0")
    assert "give 3 rising" in refusal("measure", *names, "--mask", "mask.nrrd", "--times", "0,90")


def test_a_diffusion_series_has_no_kinetics(cli, case):
    sitk.WriteImage(sitk.JoinSeries([case.image // fall for fall in (1, 2, 3)]), "dwi.nii")
    sitk.WriteImage(case.truth, "mask.nrrd")
    (row,) = rows_of(cli("measure", "dwi.nii", "--mask", "mask.nrrd"))
    assert not [key for key in row if "wash_out" in key]


@pytest.fixture
def cases(write_case):
    for seed, name in enumerate(["p1", "p2", "p10"]):
        write_case(Path("cases", name), seed)
    return list_cases("cases")


def test_another_tools_masks_with_a_bad_and_an_empty_one(cli, cases, case):
    labels = case.truth * 3
    labels[1:3, 1:3, 1:2] = 7
    Path("masks").mkdir()
    sitk.WriteImage(labels, "masks/p1.nii.gz")
    sitk.WriteImage(labels * 0, "masks/p2.nrrd")
    done = cli("measure", "cases", "--masks", "masks", "--no-features", "--jobs", 1, "-o", "table.csv")
    assert (done.code, done.err.partition(";")[0]) == (1, "p10: The case has no mask")
    assert done.out.startswith("2 lesion(s) in 3 case(s), 1 without a lesion, 1 failed")
    rows = list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["case"], row["lesion"]) for row in rows] == [("p1", "3"), ("p1", "7")]
    assert rows[1]["voxels"] == "4"


def test_workers_give_the_table_of_a_serial_run(cli, cases):
    serial, parallel = (rows_of(cli("measure", "cases", "--jobs", jobs)) for jobs in (1, 2))
    assert [row["case"] for row in serial] == ["p1", "p2", "p10"]
    assert parallel == serial


def test_the_worklists_folder_is_a_cohort_of_its_finished_cases(cli, cases, tmp_path):
    results = Results("results")
    with results.open(cases):
        for listed, status in zip(cases, [Status.DONE, Status.SKIPPED], strict=False):
            merged = sitk.ReadImage(listed.truth)
            merged[0, 0, 0] = 1
            sitk.WriteImage(merged, results.mask_path(listed, ".nii.gz"))
            results.record(listed, status, results.mask_path(listed, ".nii.gz"))
    Path("study").mkdir()
    for folder in ("cases", "results"):
        Path(folder).rename(f"study/{folder}")
    (row,) = rows_of(cli("measure", "study/results"))
    assert [row] == rows_of(cli("measure", "study/cases", "--masks", "study/results"))
    assert int(row["voxels"]) == np.count_nonzero(sitk.GetArrayFromImage(sitk.ReadImage("study/results/p1.nii.gz")))
    assert [files.truth for files in cohort.list_cases("study/results")] == [tmp_path / "study/results/p1.nii.gz"]
    assert "on 1 labelled" in cli("train", "study/results", "-o", "model.json").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "no mask to measure"),
        (["--mask", "elsewhere.nrrd"], "lies outside the image"),
        (["--mask", "truth.nrrd", "-o", "table.xlsx"], ".csv"),
        (["--mask", "truth.nrrd", "--no-features", "--bin-width", 3], "would do nothing"),
        (["--mask", "truth.nrrd", "--phases"], "needs two phases"),
    ],
)
def test_bad_input_names_its_cause(refusal, write_case, case, words, cause):
    write_case(Path())
    case.truth.SetOrigin((900, 0, 0))
    sitk.WriteImage(case.truth, "elsewhere.nrrd")
    assert cause in refusal("measure", "image.nrrd", *words)
