"""Images in every format give the same voxels in the same places, or a message."""

import gzip
import struct
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import SimpleITK as sitk
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lesion_self_train.errors import InputError
from lesion_self_train.files.case import CaseFiles
from lesion_self_train.files.images import read_images, read_scan
from lesion_self_train.files.masks import read_mask

voxels = sitk.GetArrayFromImage


def assert_same(image, expected):
    np.testing.assert_array_equal(voxels(image), voxels(expected))
    for geometry in ("GetOrigin", "GetSpacing", "GetDirection"):
        np.testing.assert_allclose(getattr(image, geometry)(), getattr(expected, geometry)(), atol=1e-4)


@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr", "a.nii", "ä ü.nii.gz", "a.mha", "a.mhd"])
def test_volume_formats(case, name):
    sitk.WriteImage(case.image, name)
    assert_same(*read_images([name]), case.image)


@pytest.mark.parametrize("name", ["a.nrrd", "a.nii.gz", "a.mha"])
def test_a_suffix_in_capitals(case, name):
    sitk.WriteImage(case.image, name)
    assert_same(*read_images([Path(name).rename(name.upper())]), case.image)


@pytest.mark.parametrize("pixel_type", ["i1", "u2", "i4", "u8", "f4", "f8"])
def test_every_pixel_type_gives_the_same_lesion(cli, case, dice, pixel_type):
    for name, kind in (("usual", "u1"), ("other", pixel_type)):
        for part, array in (("image", voxels(case.image) // 2), ("strokes", voxels(case.strokes))):
            sitk.WriteImage(sitk.GetImageFromArray(array.astype(kind)), f"{part}.nrrd")
        assert cli("segment", "image.nrrd", "--seeds", "strokes.nrrd", "-o", f"{name}.nrrd").code == 0
    assert dice("other.nrrd", "usual.nrrd") == 1


@pytest.mark.parametrize("name", ["a.nrrd", "a.nii.gz", "a.mha"])
@pytest.mark.parametrize("join", [sitk.JoinSeries, sitk.Compose])
def test_the_phases_of_a_4d_file_can_be_chosen(case, name, join):
    phases = [sitk.Cast(case.image // fall, sitk.sitkInt16) for fall in (4, 1, 2)]
    sitk.WriteImage(join(phases), name)
    for image, expected in zip(read_images([name], channels=[2, 1]), [phases[1], phases[0]], strict=True):
        assert_same(image, expected)
    as_in_the_panel = [phases[1], phases[0], phases[2]]
    for image, expected in zip(CaseFiles("a", (Path(name),)).read().images, as_in_the_panel, strict=True):
        assert_same(image, expected)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P", "I;16"])
def test_a_grey_picture_is_grey_however_it_is_stored(case, suffix, mode):
    grey = voxels(case.image)[6]
    picture = PIL.Image.fromarray(grey.astype(np.uint16) * 257) if mode == "I;16" else PIL.Image.fromarray(grey)
    picture.convert(mode).save(f"a{suffix}")
    (image,) = map(voxels, read_images([f"a{suffix}"]))
    np.testing.assert_allclose(image / image.max(), grey / grey.max())


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_a_colour_picture_has_three_channels(suffix, mode):
    colours = np.random.default_rng(0).choice(np.uint8([0, 255]), (9, 11, 3))
    PIL.Image.fromarray(colours).convert(mode).save(f"a{suffix}")
    (image,) = map(voxels, read_images([f"a{suffix}"]))
    np.testing.assert_array_equal(image > 0, colours > 0)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_photograph_fits_both_a_painted_mask_and_slicer(case, orientation):
    picture = PIL.Image.fromarray(voxels(case.image)[6])
    exif = picture.getexif()
    exif[0x0112] = orientation
    picture.save("a.jpg", exif=exif)
    (image,), in_slicer = read_images(["a.jpg"]), sitk.ReadImage("a.jpg")
    shown = np.asarray(PIL.ImageOps.exif_transpose(PIL.Image.open("a.jpg")))
    np.testing.assert_allclose(voxels(image), shown, atol=2)
    assert_same(sitk.Resample(image, in_slicer), in_slicer)


def test_a_picture_mask_of_another_size_is_refused(case):
    PIL.Image.new("L", (10, 10), 255).save("mask.png")
    with pytest.raises(InputError, match="10 x 10 pixels and the image has 32 x 28"):
        read_mask("mask.png", like=case.image[:, :, 6])


@pytest.mark.parametrize("name", ["a.nrrd", "a.nii", "a.nii.gz", "a.mha", "a.tif", "a.png", "a.jpg"])
@pytest.mark.parametrize("part", [0, 0.55, 0.9])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_truncated_file_is_refused_by_name(refusal, case, name, part):
    sitk.WriteImage(case.image[:, :, 6] if name.endswith(("png", "jpg")) else case.image, name)
    data = Path(name).read_bytes()
    Path(name).write_bytes(data[: int(part * len(data))])
    assert f"{name} is damaged" in refusal("segment", name, "-o", "out.nrrd")


@pytest.mark.parametrize("name", ["a.nhdr", "a.mhd"])
def test_a_header_without_its_data_file_is_not_called_damaged(case, name):
    sitk.WriteImage(case.image, name)
    Path("a.raw").unlink()
    with pytest.raises(InputError, match="its data file is missing"):
        read_images([name])


def test_an_oversized_file_is_refused_from_its_header(refusal, case):
    Path("a.nrrd").write_text("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9000 9000 9000\nencoding: raw\n\n")
    Path("a.mha").write_text("NDims = 4\nDimSize = 900 900 900 9\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n")
    sitk.WriteImage(case.image, "a.nii")
    nifti = bytearray(Path("a.nii").read_bytes())
    nifti[42:48] = struct.pack("<3h", 9000, 9000, 9000)
    Path("a.nii.gz").write_bytes(gzip.compress(nifti))
    PIL.Image.new("1", (14000, 14000)).save("a.png")
    for name in ("a.nrrd", "a.mha", "a.nii.gz", "a.png"):
        assert "limit" in refusal("segment", name, "-o", "out.nrrd")


def test_a_header_without_a_usable_geometry_names_the_cause(refusal, case):
    sitk.WriteImage(case.image, "a.nii")
    nifti = bytearray(Path("a.nii").read_bytes())
    nifti[312:324] = bytes(12)  # the sform's last row
    Path("a.nii").write_bytes(nifti)
    assert "no valid spacing" in refusal("segment", "a.nii", "-o", "out.nrrd")
    case.image.SetSpacing((1, 1e-30, 1))
    sitk.WriteImage(case.image, "a.nrrd")
    assert "no valid spacing" in refusal("segment", "a.nrrd", "-o", "out.nrrd")


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    name=st.sampled_from(["a.nrrd", "a.nii", "a.nii.gz", "a.mha", "a.png", "a.jpg", "a.tif"]),
    damage=st.dictionaries(st.integers(0, 360), st.integers(0, 255), min_size=1, max_size=4),
)
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_header_gives_a_result_or_a_message(cli, case, name, damage):
    for image, path in ((case.image, name), (case.strokes, "strokes.png")):
        sitk.WriteImage(image[:, :, 6], path)
    data = bytearray(Path(name).read_bytes())
    for place, value in damage.items():
        data[place % len(data)] = value
    Path(name).write_bytes(data)
    done = cli("segment", name, "--seeds", "strokes.png", "-o", "out.seg.nrrd", "--probability", "p.nrrd")
    assert done.err.count("\n") == done.code
    assert done.code or np.isfinite(voxels(sitk.ReadImage("p.nrrd"))).all()
    assert "nan" not in done.out


@pytest.mark.parametrize("pixel_type", ["u4", "i4", "i2", "f2", "f8"])
@pytest.mark.parametrize("compression", [None, "zlib", "lzw"])
def test_a_tiff_stack_of_any_pixel_type(case, pixel_type, compression):
    array = voxels(case.image).astype(pixel_type) * (70_000 if pixel_type[1] == "4" else 1)
    tifffile.imwrite("a.tif", array, compression=compression)
    np.testing.assert_array_equal(voxels(*read_images(["a.tif"])), array)


def test_tiff_pages_that_were_appended_are_slices_and_channels_are_not(case):
    array = voxels(case.image)
    for page in array:
        tifffile.imwrite("a.tif", page, append=True)
    np.testing.assert_array_equal(voxels(*read_images(["a.tif"])), array)
    tifffile.imwrite("b.tif", np.stack([array, array // 2], axis=1), imagej=True, metadata={"axes": "ZCYX"})
    np.testing.assert_array_equal([*map(voxels, read_images(["b.tif"]))], [array, array // 2])


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png", "a.bmp"])
def test_a_picture_lies_where_slicer_puts_it_and_has_no_known_size(case, name):
    PIL.Image.fromarray(voxels(case.image)[6]).save(name, dpi=(300, 300))
    scan = read_scan([name])
    assert scan.images[0].GetSpacing() == pytest.approx(sitk.ReadImage(name).GetSpacing())
    np.testing.assert_allclose(voxels(scan.images[0]), np.asarray(PIL.Image.open(name)))
    assert not scan.acquisitions[0].calibrated


@pytest.mark.parametrize(
    ("tag", "expected"), [("TriggerTime", [("time", 0), ("time", 90)]), ("GE.B-value", [("diffusion", None)] * 2)]
)
def test_a_multivolume_says_what_its_frames_are(case, tag, expected):
    image = sitk.Compose(case.image, case.image)
    for key, text in {"FrameLabels": "0.0,9e+04", "FrameIdentifyingDICOMTagName": tag}.items():
        image.SetMetaData(f"MultiVolume.{key}", text)
    image.SetMetaData("MultiVolume.FrameIdentifyingDICOMTagUnits", "ms")
    sitk.WriteImage(image, "a.nrrd")
    assert [(each.repeat, each.time) for each in read_scan(["a.nrrd"]).acquisitions] == expected
