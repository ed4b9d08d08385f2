"""The verbs evaluate and compare, and the report."""

import csv
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk

NAMES = ["=1+1", "<img src=x onerror=alert(1)> & Zoë $x^$", "c", "d", "e"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts, self.addresses, self.tags = [], [], set()
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def scores(folder="comparison"):
    with Path(folder, "scores.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def cohort(write_case):
    return [write_case(Path("cases", name), seed) for seed, name in enumerate(NAMES)]


def test_evaluate_prints_the_measures_and_writes_the_overlay(shell, cli, write_case, dice):
    small, large = (write_case(Path(str(seed)), seed) / "truth.nrrd" for seed in (0, 1))
    done = shell("evaluate", small, large, "--overlay", "overlay.seg.nrrd")
    assert done.out.splitlines()[0].split() == ["Dice", f"{dice(small, large):.4f}"]
    assert np.unique(sitk.GetArrayFromImage(sitk.ReadImage("overlay.seg.nrrd"))).tolist() == [0, 1, 3]
    options = "--probability", "1/image.nrrd", "--roi", "1/roi.nrrd", "--tolerance", 3, "--json"
    measures = json.loads(cli("evaluate", small, large, *options).out)
    assert (measures["precision"], measures["az"], measures["surface_dice"]) == pytest.approx((1, 1, 1))


def test_evaluate_lays_a_picture_over_the_other_mask(cli):
    mask = np.pad(np.full((6, 8), 255, np.uint8), 4)
    PIL.Image.fromarray(mask).save("mask.png", dpi=(300, 300))
    PIL.Image.fromarray(np.roll(mask, 2, axis=1)).save("shifted.png")
    placed = sitk.GetImageFromArray(mask[np.newaxis] // 255)
    placed.SetOrigin((40, 50, 60))
    sitk.WriteImage(placed, "mask.nrrd")
    for pair in (("mask.png", "mask.nrrd"), ("mask.nrrd", "mask.png")):
        assert json.loads(cli("evaluate", *pair, "--json").out)["dice"] == 1
    assert "2.0000 pixels" in cli("evaluate", "mask.png", "shifted.png").out


def test_evaluate_refuses_a_missing_file_and_spares_its_inputs(refusal, write_case):
    truth = write_case(Path("a")) / "truth.nrrd"
    shutil.copy(truth, "result.seg.nrrd")
    assert "gone.nrrd" in refusal("evaluate", "gone.nrrd", truth)
    assert "would be overwritten" in refusal("evaluate", "result.seg.nrrd", truth, "--overlay", "result.seg.nrrd")


def test_compare_writes_a_table_and_a_self_contained_report_in_which_names_stay_text(cli, cohort):
    done = cli("compare", "cases", "--methods", "impst-paper", "fuzzy-c-means", "otsu-network", "--traced", 1)
    assert (done.code, done.err) == (0, "")
    rows = scores()
    assert {row["case"] for row in rows} == {"'=1+1", *NAMES[1:]}
    assert len(rows) == 15
    dice = [float(row["dice"]) for row in rows if row["method"] == "impst-paper"]
    assert min(dice) > 0.8
    summary = f"{np.mean(dice):.3f} ± {np.std(dice, ddof=1):.3f}"
    assert summary in done.out
    page = Page("comparison/report.html")
    headings = ["Paired tests", "Mean ROC curves", "Error by self-training round", "Overlays"]
    assert {summary, *NAMES, *headings} <= set(page.texts)
    assert len(page.addresses) == 2 + 5 * 4
    assert all(address.startswith("data:image/") for address in page.addresses)
    assert not page.tags & {"script", "link"}


def test_compare_follows_the_protocol_without_strokes(cli, cohort):
    for folder in cohort:
        (folder / "strokes.nrrd").unlink()
    assert cli("compare", "cases", "--protocol", "--splits", 2, "--methods", "knn", "-o", "paper").code == 0
    assert sorted(row["split"] for row in scores("paper")) == ["1", "2"]


def test_compare_reports_a_bad_case_and_scores_the_rest(cli, cohort):
    (cohort[2] / "image.nrrd").write_text("not an image")
    done = cli("compare", "cases", "--methods", "density")
    assert done.code == 1
    assert done.err.startswith("c: ")
    assert [row["case"] for row in scores() if not row["dice"]] == ["c"]
    assert "Not scored" in Page("comparison/report.html").texts


def test_compare_takes_the_everyday_strokes_and_not_its_own_output_for_a_case(cli, write_case):
    folder = write_case(Path("cases/a"))
    (folder / "strokes.nrrd").rename(folder / "strokes-one-slice.nrrd")
    (folder / "strokes-dabs.nrrd").write_text("not an image")
    for _ in range(2):
        assert cli("compare", "cases", "--methods", "density", "--no-box", "-o", "cases/results").code == 0
    assert cli("compare", "cases", "--methods", "density", "--strokes", "dabs").code == 1


def test_compare_refuses_an_unknown_method(refusal, cohort):
    assert "no method or family 'magic'" in refusal("compare", "cases", "--methods", "magic")
