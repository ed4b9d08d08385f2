"""`segment --previous` and `refine`."""

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.files.masks import read_lesions


@pytest.fixture(autouse=True)
def _files(_in_a_scratch_folder, case):
    for name, image in {**vars(case), "swollen": sitk.BinaryDilate(case.truth, (2, 2, 1))}.items():
        sitk.WriteImage(image, f"{name}.nrrd")


def test_refine_fits_a_swollen_mask_as_python_does(cli, case, dice):
    assert cli("refine", "image.nrrd", "--mask", "swollen.nrrd", "-o", "fitted.seg.nrrd").out.startswith("1 lesion")
    assert dice("swollen.nrrd", case.truth) < 0.7 < 0.85 < dice("fitted.seg.nrrd", case.truth)
    assert dice("fitted.seg.nrrd", lst.refine(case.image, sitk.ReadImage("swollen.nrrd")).mask) == 1


@pytest.mark.parametrize("output", ["fitted.seg.nrrd", "fitted.nii.gz"])
def test_refined_lesions_keep_their_labels(cli, case, output):
    swollen = sitk.ReadImage("swollen.nrrd")
    sitk.WriteImage(sitk.Tile([case.image, case.image], (2, 1, 1)), "two.nrrd")
    sitk.WriteImage(sitk.Tile([swollen * 7, swollen * 3], (2, 1, 1)), "labels.nrrd")
    assert cli("refine", "two.nrrd", "--mask", "labels.nrrd", "-o", output).out.startswith("2 lesions")
    lesions, voxels = read_lesions(output), sitk.GetArrayViewFromImage(case.truth).sum()
    assert {name: mask.array.sum() for name, mask in lesions.items()} == dict.fromkeys("37", pytest.approx(voxels, 0.3))
    assert lesions["7"].grid.to_world[0, 3] < lesions["3"].grid.to_world[0, 3]


def test_only_a_stroke_that_contradicts_the_previous_outline_changes_it(cli, case, dice):
    words = ("segment", "image.nrrd", "--seeds", "strokes.nrrd", "-o", "next.nrrd", "--previous")
    cli(*words, "swollen.nrrd")
    assert dice("next.nrrd", "swollen.nrrd") == 1
    half = sitk.Image(case.truth)
    half[17:, :, :] = 0
    sitk.WriteImage(half, "half.nrrd")
    cli(*words, "half.nrrd")
    assert np.all(sitk.GetArrayFromImage(sitk.ReadImage("next.nrrd")) >= sitk.GetArrayFromImage(half))
    assert dice("next.nrrd", case.truth) > dice(half, case.truth) + 0.15


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("segment --previous swollen.nrrd -o a.nrrd", "no strokes"),
        ("segment --seeds strokes.nrrd --previous swollen.nrrd -o swollen.nrrd", "is an input"),
        ("refine --mask swollen.nrrd -o swollen.nrrd", "is an input"),
        ("refine --mask missing.nrrd -o a.nrrd", "missing.nrrd"),
    ],
)
def test_bad_input_names_its_cause(refusal, words, cause):
    assert cause in refusal(*words.split(), "image.nrrd")
