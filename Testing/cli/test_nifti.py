"""NIfTI files as converters and registration tools leave them."""

from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_images, read_scan
from lesion_self_train.files.masks import read_mask
from lesion_self_train.files.results import write_image
from lesion_self_train.files.strokes import read_strokes
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume

from .dicom_files import write_series

SCANNER = np.array([[-1, 0, 0, 40], [0, -1, 0, -10], [0, 0, 2, 100], [0, 0, 0, 1.0]])  # the tiny case's grid, in RAS
ALIGNED = np.array([[0.8, -0.6, 0, 9], [0.6, 0.8, 0, -6], [0, 0, 1, 4], [0, 0, 0, 1]]) @ SCANNER
SHIFTED = nibabel.affines.from_matvec(np.eye(3), [3, -5, 4]) @ SCANNER  # by whole voxels

voxels = sitk.GetArrayFromImage


def write_nifti(name, array, sform=(SCANNER, 2), qform=(None, 0), kind=nibabel.Nifti1Image, dtype=None, unit="mm"):
    file = kind(array.T, None, dtype=dtype or array.dtype)
    file.header.set_xyzt_units(unit)
    file.header.set_sform(*sform)
    file.header.set_qform(*qform)
    nibabel.save(file, name)
    return name


def on_grid_of(image, labels):
    return labels_on(Volume.of(image).grid, Volume.of(labels))


@pytest.mark.parametrize("codes", [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (4, 1), (2, 0)])
def test_an_image_lies_where_itk_puts_it_and_a_result_gets_both_forms(case, codes):
    write_nifti("a.nii", voxels(case.image), (ALIGNED, codes[0]), (SCANNER, codes[1]))
    scan = read_scan(["a.nii"])
    grid = Volume.of(scan.images[0]).grid
    np.testing.assert_allclose(grid.to_world, Volume.of(sitk.ReadImage("a.nii")).grid.to_world, atol=1e-4)
    write_image(Path("b.nii.gz"), Volume(voxels(case.truth), grid).to_image(), scan)
    image, result = nibabel.load("a.nii"), nibabel.load("b.nii.gz")
    np.testing.assert_array_equal(result.get_fdata().T, voxels(case.truth))
    np.testing.assert_allclose(result.affine, image.affine, atol=1e-4)
    assert (result.header["sform_code"], result.header["qform_code"]) == codes
    if codes[1]:
        np.testing.assert_allclose(result.get_qform(), SCANNER, atol=1e-4)


@pytest.mark.parametrize("sform", [ALIGNED, SHIFTED])
@pytest.mark.parametrize("code", [1, 2])
def test_marks_fit_whichever_form_their_tool_went_by(case, sform, code):
    (image,) = read_images([write_nifti("a.nii", voxels(case.image), (sform, code), (SCANNER, 1))])
    truth = voxels(case.truth)
    write_nifti("both.nii", truth, (sform, code), (SCANNER, 1))
    write_nifti("sform.nii", truth, (sform, 2))
    write_nifti("qform.nii", truth, (SCANNER, 1), (SCANNER, 1))
    write_nifti(
        "finer.nii",
        truth.repeat(3, axis=0),
        (sform @ [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1 / 3, -1 / 3], [0, 0, 0, 1]], 2),
    )
    sitk.WriteImage(sitk.ReadImage("both.nii")[4:, 3:, 1:], "slicer.nrrd")
    for name in ("both.nii", "sform.nii", "qform.nii", "finer.nii", "slicer.nrrd"):
        np.testing.assert_array_equal(on_grid_of(image, read_mask(name, image)), truth, name)
    np.testing.assert_array_equal(on_grid_of(image, read_images(["a.nii", "sform.nii"])[1]), truth)


def test_the_commands_outputs_overlay_an_image_whose_forms_differ(cli, case):
    for name in ("image", "strokes"):
        write_nifti(f"{name}.nii", voxels(getattr(case, name)), (ALIGNED, 2), (SCANNER, 1))
    assert cli("segment", "image.nii", "--seeds", "strokes.nii", "-o", "a.nii", "--probability", "p.nii").code == 0
    np.testing.assert_allclose([nibabel.load(name).affine for name in ("a.nii", "p.nii")], [ALIGNED] * 2, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.nii", nibabel.Nifti1Image), ("a.nii", nibabel.Nifti2Image), ("a.img", nibabel.Nifti1Pair)]
)
def test_a_skewed_sform_is_kept(case, name, kind):
    skewed = SCANNER.copy()
    skewed[1, 2] = 0.002
    (image,) = read_images([write_nifti(name, voxels(case.image), (skewed, 2), kind=kind)])
    np.testing.assert_array_equal(voxels(image), voxels(case.image))
    assert image.TransformIndexToPhysicalPoint((1, 2, 10)) == pytest.approx((-39, 11.98, 120), abs=1e-4)


def test_a_tilted_result_lands_on_its_slices(case):
    write_series("dicom", [case.image], tilt=0.5)
    write_image(Path("a.nii"), *read_images(["dicom"]))
    result = nibabel.load("a.nii")
    np.testing.assert_allclose(result.affine @ (1, 2, 10, 1), (39, -17, 120, 1), atol=1e-4)
    assert result.header["qform_code"] == 0


def test_lengths_in_microns_become_millimetres_and_go_back(case):
    scan = read_scan([write_nifti("a.nii", voxels(case.image), unit="micron")])
    assert scan.images[0].GetSpacing() == pytest.approx((0.001, 0.001, 0.002))
    write_image(Path("b.nii"), scan.images[0], scan)
    np.testing.assert_allclose(nibabel.load("b.nii").affine, SCANNER, atol=1e-4)
    assert nibabel.load("b.nii").header.get_xyzt_units()[0] == "micron"


@pytest.mark.parametrize("stored", [np.uint8, np.int16])
def test_labels_that_were_stored_with_a_slope(case, stored):
    write_nifti("a.nii", voxels(case.strokes).astype(np.float32), dtype=stored)
    assert set(nibabel.load("a.nii").get_fdata().flat) != {0, 1, 2}
    np.testing.assert_array_equal(voxels(read_strokes("a.nii").labels), voxels(case.strokes))
    np.testing.assert_array_equal(voxels(read_mask("a.nii")), voxels(case.strokes) > 0)


@pytest.mark.parametrize(("step", "times"), [(90, [0, 90]), (1, [None, None]), (0.0045, [None, None])])
def test_a_4d_file_gives_its_times_if_they_can_be_true(step, times):
    file = nibabel.Nifti1Image(np.ones((3, 4, 5, 2), np.int16), SCANNER)
    file.header.set_xyzt_units("mm", "sec")
    file.header.set_zooms((1, 1, 2, step))
    nibabel.save(file, "a.nii.gz")
    assert [each.time for each in read_scan(["a.nii.gz"]).acquisitions] == times
    Path("a.bval").write_text("0 800")
    assert {each.repeat for each in read_scan(["a.nii.gz"]).acquisitions} == {"diffusion"}


def test_half_of_a_pair_and_another_format_are_not_called_damaged(case):
    Path(write_nifti("a.img", voxels(case.image), kind=nibabel.Nifti1Pair)).rename("a.mnc")
    with pytest.raises(InputError, match="the other is missing"):
        read_images(["a.hdr"])
    with pytest.raises(InputError, match="none of the formats"):
        read_images(["a.mnc"])
