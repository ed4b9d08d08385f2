"""demo, segment, train and apply."""

import json
import re
from dataclasses import fields
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.cli.main import VERBS

SEGMENT = ("segment", "image.nrrd", "--seeds", "strokes.nrrd", "--roi", "roi.nrrd")

voxels = sitk.GetArrayFromImage


@pytest.fixture
def _patient(write_case):
    write_case(Path())


pytestmark = pytest.mark.usefixtures("_patient")


def test_demo_finds_the_lesion_draws_it_and_saves_a_case_that_segment_reads(shell, cli):
    demo = shell("demo", "--save-case", "patient")
    assert (demo.code, demo.err) == (0, "")
    found, truth = map(float, re.findall(r"([\d.]+) mm3", demo.out))
    assert float(re.search(r"Dice +([\d.]+)", demo.out)[1]) > 0.8
    assert found == pytest.approx(truth, rel=0.3)
    assert len(PIL.Image.open("demo.png").getcolors(2**24)) > 200
    images = sorted(Path("patient").glob("image*"))
    again = cli("segment", *images, "--seeds", "patient/strokes.seg.nrrd", "--roi", "patient/roi.nrrd", "-o", "a.nrrd")
    assert again.out in demo.out


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(cli, capfd, verb):
    with pytest.raises(SystemExit, match="0"):
        cli(verb, "--help")
    assert f"usage: lesion-self-train {verb}" in capfd.readouterr().out


def test_every_setting_is_an_option(cli, capfd):
    with pytest.raises(SystemExit):
        cli("segment", "--help")
    text = capfd.readouterr().out
    assert all(f"--{setting.name.replace('_', '-')}" in text for setting in fields(lst.Settings))


@pytest.mark.parametrize("output", ["out.seg.nrrd", "Läsion 1.nrrd", "new/out.nii.gz", "OUT.NII", "out.mha"])
def test_segment_writes_and_reports_what_python_returns(cli, case, dice, output):
    done = cli(*SEGMENT, "-o", output)
    expected = lst.segment(case.image, case.strokes, case.roi).mask
    count = np.count_nonzero(voxels(expected))
    assert (done.code, done.out, done.err) == (0, f"1 lesion, {2 * count:.1f} mm3 ({count} voxels)\n", "")
    assert dice(output, expected) == 1
    assert dice(output, case.truth) > 0.8


def test_options_reach_the_engine_and_further_outputs_are_written(cli, case):
    options = ("--method", "impst-paper", "--window", 3, "--no-fill-holes")
    cli(*SEGMENT, *options, "-o", "out.nrrd", "--probability", "p.nrrd", "--labels", "labels.nrrd")
    expected = lst.segment(case.image, case.strokes, case.roi, method="impst-paper", window=3, fill_holes=False)
    assert sitk.Hash(sitk.ReadImage("p.nrrd")) == sitk.Hash(expected.probability)
    assert sitk.Hash(sitk.ReadImage("labels.nrrd")) == sitk.Hash(expected.labels)


def test_a_photograph_is_measured_in_pixels_whatever_its_print_resolution(cli, case):
    grey = voxels(case.image)[6]
    PIL.Image.fromarray(np.dstack([grey, grey // 2, 255 - grey])).save("skin.jpg", quality=98, dpi=(300, 300))
    PIL.Image.fromarray(voxels(case.strokes)[6]).save("strokes.png")
    done = cli("segment", "skin.jpg", "--seeds", "strokes.png", "-o", "out.png")
    found, truth = np.asarray(PIL.Image.open("out.png")) == 255, voxels(case.truth)[6] > 0
    assert done.out == f"1 lesion, {found.sum()} pixels\n"
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.75


def test_a_print_resolution_hides_no_small_lesion(cli):
    rows, columns = np.indices((120, 140))
    spots = [np.hypot(rows - row, columns - column) for row, column in ((50, 50), (65, 90))]
    grey = np.random.default_rng(0).normal(100 + 80 * (np.minimum(*spots) < 6), 3).astype(np.uint8)
    PIL.Image.fromarray(np.uint8((spots[0] < 3) + 2 * (abs(spots[0] - 11) < 1))).save("strokes.png")
    for dpi in (25.4, 600):
        PIL.Image.fromarray(grey).save("skin.tif", dpi=(dpi, dpi))
        done = cli("segment", "skin.tif", "--seeds", "strokes.png", "--scope", "all", "-o", "out.png")
        assert done.out.startswith("2 lesions")


def test_the_map_and_box_of_a_photograph_are_scored_whatever_its_print_resolution(cli, case):
    for name, image in vars(case).items():
        PIL.Image.fromarray(voxels(image)[6]).save(f"{name}.tif", dpi=(300, 300))
    sitk.WriteImage(sitk.ReadImage("roi.tif"), "roi.nrrd")
    cli("segment", "image.tif", "--seeds", "strokes.tif", "-o", "out.png", "--probability", "p.nrrd")
    done = cli("evaluate", "out.png", "truth.tif", "--probability", "p.nrrd", "--roi", "roi.nrrd", "--json")
    scores = json.loads(done.out)
    assert scores["lesions"] == 1
    assert scores["az"] > 0.99


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("image.nrrd -o out.nrrd", "neither lesion strokes nor a box"),
        ("image.nrrd --seeds far.nrrd -o out.nrrd", "strokes lie outside the image"),
        ("flat.nrrd --seeds strokes.nrrd -o out.nrrd", "flat"),
        ("text.nrrd --seeds strokes.nrrd -o out.nrrd", "text.nrrd is damaged"),
        ("absent.nrrd --seeds strokes.nrrd -o out.nrrd", "absent.nrrd does not exist"),
        ("strokes.nrrd --seeds image.nrrd -o out.nrrd", "give the strokes alone"),
        ("image.nrrd --roi roi.nrrd --levels 99 -o out.nrrd", "levels cannot be 99"),
        ("image.nrrd --roi roi.nrrd --confidence nan -o out.nrrd", "confidence cannot be nan"),
        ("image.nrrd --roi roi.nrrd --channels 2 -o out.nrrd", "no channel 2"),
        ("image.nrrd --roi roi.nrrd -o out.jpg", "cannot be written in that format"),
        ("image.nrrd --roi roi.nrrd -o out.png", "one slice only"),
        ("image.nrrd --roi roi.nrrd -o text.nrrd/out.nrrd", "cannot be written"),
        ("image.nrrd --roi roi.nrrd -o out.nrrd --labels ./out.nrrd", "same name"),
        ("image.nrrd --roi roi.nrrd -o out.nrrd --labels all.seg.nrrd", "Only -o writes a segmentation"),
        ("image.nrrd --seeds slice.nrrd -o out.nrrd", "which slice"),
        ("image.nrrd --roi roi.nrrd -o roi.nrrd", "is an input"),
        ("link.nrrd --roi roi.nrrd -o out.nrrd --probability image.nrrd", "is an input"),
    ],
)
def test_bad_input_gets_one_sentence(refusal, case, words, cause):
    sitk.WriteImage(case.strokes[:, :, 6], "slice.nrrd")
    case.strokes.SetOrigin((500, 0, 0))
    sitk.WriteImage(case.strokes, "far.nrrd")
    sitk.WriteImage(case.image * 0 + 7, "flat.nrrd")
    Path("text.nrrd").write_text("not an image")
    Path("link.nrrd").hardlink_to("image.nrrd")
    assert cause in refusal("segment", *words.split())


def test_a_process_that_refuses_prints_nothing_else(shell, case):
    sitk.WriteImage(case.image, "cut.mha")
    Path("cut.mha").write_bytes(Path("cut.mha").read_bytes()[:5000])
    done = shell("segment", "cut.mha", "--roi", "roi.nrrd", "-o", "out.nrrd")
    assert (done.code, done.out, done.err.count("\n")) == (1, "", 1)


def test_a_model_trained_on_some_patients_segments_another_from_its_box(cli, write_case, dice):
    write_case(Path("cases/painted"), 1, ["image", "strokes", "roi"])
    write_case(Path("cases/boxed"), 2, ["image", "roi"])
    write_case(Path("more/a"), 4)
    trained = cli("train", "cases", "--unlabelled", "more", "-o", "model.json")
    assert trained.out == "Trained impst on 1 labelled and 2 unlabelled case(s)\n"
    assert cli("apply", "model.json", "image.nrrd", "--roi", "roi.nrrd", "-o", "out.seg.nrrd").code == 0
    expected = lst.load_model("model.json").apply(sitk.ReadImage("image.nrrd"), sitk.ReadImage("roi.nrrd"))
    assert dice("out.seg.nrrd", expected.mask) == 1
    assert dice("out.seg.nrrd", "truth.nrrd") > 0.7


def test_training_names_the_case_that_it_cannot_use(refusal, write_case):
    write_case(Path("cases/good"))
    write_case(Path("cases/unboxed"), only=["image"])
    assert "case unboxed: There is no box" in refusal("train", "cases", "-o", "model.json")
    assert "is an input" in refusal("train", "cases", "-o", "cases/good/strokes.nrrd")


def test_apply_refuses_a_foreign_model_by_name(refusal):
    assert "roi.nrrd is not a model" in refusal("apply", "roi.nrrd", "image.nrrd", "--roi", "roi.nrrd", "-o", "a.nrrd")
