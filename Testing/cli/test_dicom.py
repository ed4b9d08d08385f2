"""DICOM folders, written with pydicom."""

import gzip
from pathlib import Path

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom.uid import EnhancedMRImageStorage, MRImageStorage, generate_uid

from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_images
from lesion_self_train.files.masks import read_mask

PATIENT = {"PatientName": "Secretname^Anna", "PatientID": "SECRETID42", "PatientBirthDate": "19610203"}

voxels = sitk.GetArrayFromImage


def item(**tags):
    dataset = pydicom.Dataset()
    dataset.update(tags)
    return dataset


def write_series(folder, phases, number=3, description="T1 dynamic", tilt=0):
    """File names follow neither position nor time, and each slice has a scale of its own."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths, uid = [], generate_uid(entropy_srcs=[str(number)])
    for time, phase in enumerate(phases):
        for index, pixels in enumerate(voxels(phase)):
            x, y, z = phase.TransformIndexToPhysicalPoint((0, 0, index))
            scale = 1 + index % 2
            dataset = item(**PATIENT)
            dataset.SOPClassUID, dataset.Modality = MRImageStorage, "MR"
            dataset.SeriesInstanceUID, dataset.SeriesNumber, dataset.SeriesDescription = uid, number, description
            dataset.AcquisitionTime, dataset.InstanceNumber = f"{9 + time:02}0000.25", 99 - index
            dataset.ImagePositionPatient = [x, y + tilt * index, z]
            dataset.ImageOrientationPatient, dataset.PixelSpacing = [1, 0, 0, 0, 1, 0], [1, 1]
            dataset.RescaleSlope, dataset.RescaleIntercept = 1 / scale, 0
            dataset.set_pixel_data(pixels.astype(np.uint16) * scale, "MONOCHROME2", 16)
            dataset.SOPInstanceUID = generate_uid(entropy_srcs=[str((number, time, index))])
            paths.append(Path(folder, dataset.SOPInstanceUID[-9:]))
            dataset.save_as(paths[-1], enforce_file_format=True)
    return paths


def test_a_dynamic_series_becomes_its_phases_in_time_order(case):
    phases = [case.image // 3, case.image, case.image // 2]
    write_series("dicom/study/series", phases)
    Path("dicom/README.TXT").write_text("Open the viewer")
    images = read_images(["dicom"])
    np.testing.assert_array_equal([voxels(image) for image in images], [voxels(phase) for phase in phases])
    assert {(image.GetOrigin(), image.GetSpacing()) for image in images} == {((-40, 10, 100), (1, 1, 2))}


def test_a_multi_frame_file_becomes_its_phases(case):
    phases = np.array([voxels(case.image // 3), voxels(case.image)], np.uint16)
    order = [(time, index) for index in reversed(range(12)) for time in (1, 0)]
    dataset = item(SOPClassUID=EnhancedMRImageStorage, SeriesInstanceUID="1.2", SeriesNumber=1, Modality="MR")
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=[0, 1, 0, 0, 0, -1])],
            PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.75], SliceThickness=2)],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[30 - 2 * index, 10, 100])],
            FrameContentSequence=[item(TemporalPositionIndex=time + 1)],
        )
        for time, index in order
    ]
    dataset.set_pixel_data(np.array([phases[frame] for frame in order]), "MONOCHROME2", 16)
    dataset.save_as("IM_0001", enforce_file_format=True)
    images = read_images(["IM_0001"])
    np.testing.assert_array_equal([voxels(image) for image in images], phases)
    assert images[1].TransformIndexToPhysicalPoint((4, 2, 3)) == pytest.approx((24, 13, 99))


def test_the_views_of_a_mammogram_are_not_taken_for_phases(case):
    paths = write_series("dicom", [case.image[:, :, 5:7]])
    for path in paths:
        dataset = pydicom.dcmread(path)
        del dataset.ImagePositionPatient
        dataset.save_as(path)
    with pytest.raises(InputError, match="separate views"):
        read_images(["dicom"])
    np.testing.assert_array_equal(voxels(*read_images(paths[:1])), voxels(case.image)[5:6])


def test_a_mask_may_be_a_series_too(case, dice):
    write_series("mask", [case.truth * 255])
    assert dice(read_mask("mask"), case.truth) == 1


def test_a_tilted_gantry_keeps_every_slice_in_its_place(case):
    write_series("dicom", [case.image], tilt=0.5)
    (image,) = read_images(["dicom"])
    assert image.TransformIndexToPhysicalPoint((1, 2, 10)) == pytest.approx((-39, 17, 120))


def test_several_series_are_named_and_one_can_be_chosen(refusal, case):
    write_series("dicom", [case.image], 3, "T1 post")
    write_series("dicom", [case.image // 2], 12, "T2")
    message = refusal("segment", "dicom", "-o", "out.nrrd")
    assert "3 ('T1 post', 12 images), 12 ('T2', 12 images); choose with --series" in message
    assert "no series '4'" in refusal("segment", "dicom", "--series", 4, "-o", "out.nrrd")
    chosen = read_images(["dicom"], series=["12.0", "t1 POST"])
    np.testing.assert_array_equal([voxels(image) for image in chosen], [voxels(case.image // 2), voxels(case.image)])


@pytest.mark.parametrize(("phases", "lost"), [(1, 5), (2, 0)])
def test_a_missing_slice_is_refused(case, phases, lost):
    write_series("dicom", [case.image] * phases)[lost].unlink()
    with pytest.raises(InputError, match="missing"):
        read_images(["dicom"])


@pytest.mark.parametrize("damaged", [0, 5])
@pytest.mark.parametrize("length", [300, 1500])
def test_a_truncated_slice_is_refused(case, damaged, length):
    path = write_series("dicom", [case.image])[damaged]
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        read_images(["dicom"])


def test_no_patient_tag_reaches_an_output_or_a_message(cli, case, write_case, dice):
    write_series("cases/a/image", [case.image])
    write_series("cases/b/image", [case.image], 1)
    write_series("cases/b/image", [case.image], 2)
    single = write_series("single", [case.image[:, :, 6:7]])[0]
    write_case(Path("cases/a"), only=["strokes"])
    strokes = ("--seeds", "cases/a/strokes.nrrd")
    runs = [
        cli("batch", "cases", "-o", "out", "--jobs", 1),
        cli("train", "cases/a", "-o", "out/model.json"),
        cli("segment", "cases/a/image", *strokes, "-o", "out/b.mha", "--probability", "out/c.nii.gz"),
        cli("segment", single, *strokes, "-o", "out/d.nrrd", "--labels", "out/e.nii"),
    ]
    assert [run.code for run in runs] == [1, 0, 0, 0]
    assert dice("out/a.seg.nrrd", case.truth) > 0.8
    written = [path.read_bytes() for path in Path("out").rglob("*.*")] + [
        gzip.decompress(Path("out/c.nii.gz").read_bytes())
    ]
    everything = b"".join(written) + "".join(run.out + run.err for run in runs).encode()
    assert [value for value in ("Secretname", "SECRETID", "19610203") if value.encode() in everything] == []
