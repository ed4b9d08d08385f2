"""A network through train, apply and batch."""

from pathlib import Path

import pytest
import SimpleITK as sitk

import lesion_self_train as lst


def test_a_unet_is_trained_and_then_applied_to_a_box_or_to_strokes(cli, write_case, dice):
    pytest.importorskip("torch")
    write_case(Path("cases/drawn"), 1, ["image", "truth"])
    write_case(Path("boxed/a"), only=["image", "roi", "truth"])
    painted = write_case(Path("painted/a"), only=["image", "strokes"])
    trained = cli("train", "cases", "--method", "unet", "--steps", 2, "--threads", 1, "-o", "model.json")
    assert trained.out == "Trained unet on 1 labelled and 0 unlabelled case(s)\n"
    assert cli("batch", "boxed", "--model", "model.json", "--jobs", 1, "-o", "from-box").code == 0
    assert dice("from-box/a.seg.nrrd", "boxed/a/truth.nrrd") > 0.7

    image, seeds = painted / "image.nrrd", (painted / "strokes.nrrd").rename(painted / "strokes-line.nrrd")
    expected = lst.load_model("model.json").apply(sitk.ReadImage(image), seeds=sitk.ReadImage(seeds)).mask
    assert cli("apply", "model.json", image, "--seeds", seeds, "-o", "a.nrrd").code == 0
    assert cli("batch", "painted", "--model", "model.json", "--strokes", "line", "--jobs", 1, "-o", "out").code == 0
    assert dice("a.nrrd", expected) == dice("out/a.seg.nrrd", expected) == 1


def test_an_output_that_cannot_be_written_is_refused_before_a_case_is_read(refusal, write_case):
    (write_case(Path("cases/a")) / "image.nrrd").write_text("not an image")
    Path("file").touch()
    assert "cannot be written" in refusal("train", "cases", "--method", "crbm", "-o", "file/model.json")
