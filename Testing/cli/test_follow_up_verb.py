"""`follow-up` on one patient and on cohorts."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.files.masks import read_lesions

ONE = ("follow-up", "later/p1/image.nrrd", "--earlier", "earlier/p1/image.nrrd", "--earlier-mask")
MASK = "earlier/p1/mask.nrrd"
COHORT = ("follow-up", "later", "--earlier", "earlier", "-o", "out", "--jobs", 1)


def write_exam(folder, radii, shift=0, mask=True):
    """A slice with discs that are labelled 2, 5 and 7."""
    y, x = np.mgrid[-40:41, -48:49] + shift
    values, labels = 100.0 * (np.hypot(y / 34, x / 42) < 1), np.zeros(x.shape, np.uint8)
    for label, radius, (row, column) in zip((2, 5, 7), radii, ((-10, -18), (14, 8), (-14, 16)), strict=True):
        share = np.clip(radius + 0.5 - np.hypot(y - row, x - column), 0, 1) * (radius > 0)
        values, labels[share > 0.5] = values + 150 * share, label
    Path(folder).mkdir(parents=True, exist_ok=True)
    arrays = {"image": np.random.default_rng(shift).normal(values, 4), **({"mask": labels} if mask else {})}
    for name, array in arrays.items():
        image = sitk.GetImageFromArray(array)
        image.SetSpacing((0.8, 0.8))
        sitk.WriteImage(image, f"{folder}/{name}.nrrd")


@pytest.fixture(autouse=True)
def _exams(_in_a_scratch_folder):
    write_exam("earlier/p1", (10, 6, 0))
    write_exam("later/p1", (8, 0, 6), shift=3, mask=False)


def changes(text):
    rows = csv.DictReader(io.StringIO(text.lstrip("\ufeff")))
    return [(row["case"], row["lesion"], row["status"], float(row["area_change_pct"] or "inf")) for row in rows]


EXPECTED = [("p1", "2", "present", pytest.approx(-36, abs=5)), ("p1", "5", "gone", -100), ("p1", "6", "new", np.inf)]


@pytest.mark.parametrize("output", ["later.seg.nrrd", "later.nii.gz"])
def test_one_patient_gives_pythons_table_and_each_lesion_keeps_its_label(cli, output):
    printed = changes(cli(*ONE, MASK, "-o", output).out)
    assert printed == EXPECTED
    earlier, later = sitk.ReadImage(ONE[3]), sitk.ReadImage(ONE[1])
    assert lst.follow_up(earlier, read_lesions(Path(MASK)), later).rows()[0]["area_change_pct"] == printed[0][3]
    assert list(read_lesions(output)) == ["2", "6"]
    assert cli(*ONE, MASK, "--mask", output, "--table", "t.csv").out.startswith("1 present, 1 gone, 1 new")
    assert changes(Path("t.csv").read_text("utf-8")) == printed


def test_a_cohort_is_paired_by_name_and_an_edited_mask_is_kept(cli):
    write_exam("earlier/p2", (5, 0, 0))
    write_exam("later/p3", (5, 0, 0), mask=False)
    done, unpaired = cli(*COHORT), [("p3", "", "failed", np.inf), ("p2", "", "no later exam", np.inf)]
    assert (done.code, done.err[:22]) == (1, "p3: The earlier cohort")
    assert changes(Path("out/changes.csv").read_text("utf-8")) == EXPECTED + unpaired
    write_exam("edited", (10, 6, 0), shift=3)
    edited = Path("edited/mask.nrrd").replace("out/p1.seg.nrrd").read_bytes()
    cli(*COHORT)
    assert Path("out/p1.seg.nrrd").read_bytes() == edited
    assert [row[3] for row in changes(Path("out/changes.csv").read_text("utf-8"))[:2]] == [0, 0]


def test_a_mask_of_unknown_origin_is_neither_used_nor_replaced(cli):
    Path("out").mkdir()
    Path("out/p1.seg.nrrd").write_bytes(foreign := Path(MASK).read_bytes())
    assert "not made for this cohort" in cli(*COHORT).err
    assert Path("out/p1.seg.nrrd").read_bytes() == foreign


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (ONE[:-1], "--earlier-mask FILE"),
        (COHORT[:4], "need a folder"),
        ((*ONE, MASK, "-o", MASK), "would be overwritten"),
        ((*ONE, MASK, "-o", "changes.csv"), "cannot be written in that format"),
    ],
)
def test_bad_input_names_its_cause(refusal, words, cause):
    assert cause in refusal(*words)
