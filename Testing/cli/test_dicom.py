"""DICOM images give the right values in the right places, or a message that names the cause."""

import gzip
import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.encaps import encapsulate

from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_images, read_scan
from lesion_self_train.files.masks import read_mask
from lesion_self_train.files.strokes import read_strokes

from .dicom_files import PATIENT, geometry, item, write_file, write_frames, write_series

voxels = sitk.GetArrayFromImage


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
    dataset = item(SOPClassUID=uid.EnhancedMRImageStorage, SeriesInstanceUID="1.2", SeriesNumber=1, Modality="MR")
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
    assert [value for value in PATIENT.values() if value[:8].encode() in everything] == []


def slices_at(heights, **tags):
    """Each slice's pixels tell its height."""
    for number, height in enumerate(heights):
        pixels = np.full((4, 5), round(10 * height), np.int16)
        write_file(f"dicom/{number}", pixels, **geometry(height), **tags)
    return "dicom"


@pytest.mark.parametrize(
    "heights",
    [
        [0, 1.5, 3, 4.5, 7.5, 10.5, 13.5],
        [0, 5, 10, 12, 14, 16, 21, 26],
        np.cumsum(np.linspace(2, 2.3, 30)).round(1),
    ],
    ids=["two steps", "thin in the middle", "drifting"],
)
def test_unevenly_spaced_slices_keep_their_heights(heights):
    (image,) = read_images([slices_at(heights)])
    placed = [image.TransformIndexToPhysicalPoint((0, 0, index))[2] for index in range(image.GetDepth())]
    np.testing.assert_allclose(voxels(image)[:, 0, 0] / 10, placed, atol=1e-3)
    assert (placed[0], placed[-1]) == pytest.approx((heights[0], heights[-1]))
    assert image.GetSpacing()[2] < 1.05 * np.diff(heights).min()


@pytest.mark.parametrize("heights", [[0, 2, 3, 4], [0, 1, 2, 4], [0, 1, 2, 4, 6, 7, 8], [0, 1, 3]])
def test_a_gap_is_not_taken_for_thicker_slices(heights):
    with pytest.raises(InputError, match="missing slices"):
        read_images([slices_at(heights)])


def test_rounded_positions_are_even_and_shifted_slices_are_refused():
    (image,) = read_images([slices_at((np.arange(9) * 0.625).round(1))])
    assert voxels(image)[:, 0, 0].tolist() == [0, 6, 12, 19, 25, 31, 38, 44, 50]
    write_file("dicom/4", np.zeros((4, 5), np.int16), **geometry(2.5) | {"ImagePositionPatient": [3, 0, 2.5]})
    with pytest.raises(InputError, match="shifted against each other"):
        read_images(["dicom"])


def test_slices_that_all_got_the_first_ones_position_are_not_taken_for_phases():
    for height in range(3):
        write_file(f"dicom/{height}", np.full((4, 5), height, np.int16), **geometry(0), SliceLocation=height)
    with pytest.raises(InputError, match="gives different slices one position"):
        read_images(["dicom"])


def test_a_localizer_a_report_and_a_segmentation_beside_the_slices_are_left_out():
    slices_at([0, 2, 4])
    coronal = geometry(0) | {"ImageOrientationPatient": [1, 0, 0, 0, 0, -1], "ImageType": ["DERIVED", "", "LOCALIZER"]}
    write_file("dicom/!first", np.ones((4, 5), np.int16), **coronal)
    write_file("dicom/axial", np.ones((4, 5), np.int16), **geometry(2), ImageType=["ORIGINAL", "", "LOCALIZER"])
    for page in (1, 2):
        write_file(f"dicom/screenshot{page}", np.ones((4, 5), np.int16), SOPClassUID=uid.SecondaryCaptureImageStorage)
    write_file("dicom/report", SOPClassUID=uid.BasicTextSRStorage, SeriesInstanceUID="1.3")
    write_file("dicom/seg", np.ones((4, 5), np.uint8), SegmentSequence=[item()], SeriesInstanceUID="1.4")
    assert voxels(*read_images(["dicom"]))[:, 0, 0].tolist() == [0, 20, 40]
    with pytest.raises(InputError, match="holds DICOM Basic Text SR but no DICOM image"):
        read_images(["dicom/report"])


def test_each_frame_has_its_own_scale_and_its_public_position():
    groups = []
    for phase, height in np.ndindex(3, 2):
        group = item(
            PlanePositionSequence=[item(ImagePositionPatient=[1, 2, 3 * height])],
            FrameContentSequence=[item(TemporalPositionIndex=phase + 1)],
            PixelValueTransformationSequence=[item(RescaleSlope=phase + 1, RescaleIntercept=-height)],
        )
        philips = group.private_block(0x2005, "Philips MR Imaging DD 005", create=True)
        philips.add_new(0x0F, "SQ", [item(ImagePositionPatient=[9, 9, 9 + height], RescaleSlope=7)])
        groups.append(group)
    images = read_images([write_frames("a.dcm", np.full((6, 4, 5), 100, np.uint16), groups)])
    assert [voxels(image)[:, 0, 0].tolist() for image in images] == [[100, 99], [200, 199], [300, 299]]
    assert images[0].TransformIndexToPhysicalPoint((0, 0, 1)) == (1, 2, 3)


def region(size, kind=1):
    units = {"PhysicalUnitsXDirection": 3, "PhysicalUnitsYDirection": 3}
    return item(RegionSpatialFormat=kind, PhysicalDeltaX=size, PhysicalDeltaY=2 * size, **units)


@pytest.mark.parametrize(
    ("tags", "spacing"),
    [
        ({"SequenceOfUltrasoundRegions": [region(0.5, kind=2), region(0.02), region(0.02)]}, (0.2, 0.4, 1)),
        ({"SequenceOfUltrasoundRegions": [region(0.01), region(0.02)]}, None),
        ({"ImagerPixelSpacing": [0.1, 0.3]}, (0.3, 0.1, 1)),
        ({"PixelSpacing": [0, 0]}, None),
        ({}, None),
        (geometry(0) | {"SliceThickness": 4}, (0.8, 0.9, 4)),
    ],
)
def test_the_size_of_a_lone_image_is_known_or_said_to_be_unknown(tags, spacing):
    scan = read_scan([write_file("a.dcm", np.ones((4, 5), np.uint8), **tags)])
    assert scan.acquisitions[0].calibrated == bool(spacing)
    assert scan.images[0].GetSpacing() == pytest.approx(spacing or (1, 1, 1))


@pytest.mark.parametrize("spacing", [(1, 1), (0.2, 0.4)])
def test_strokes_fit_an_ultrasound_image_whether_or_not_their_tool_knew_its_scale(case, spacing):
    pixels, strokes = voxels(case.image)[6], sitk.GetImageFromArray(voxels(case.strokes)[6:7])
    (image,) = read_images([write_file("a.dcm", pixels, SequenceOfUltrasoundRegions=[region(0.02)])])
    strokes.SetSpacing((*spacing, 1))
    sitk.WriteImage(strokes[5:, 2:], "cropped.nrrd")
    placed = sitk.Resample(read_strokes("cropped.nrrd", image).labels, image, interpolator=sitk.sitkNearestNeighbor)
    np.testing.assert_array_equal(voxels(placed), voxels(strokes))


@pytest.mark.parametrize("samples", [(), (3,)])
def test_a_cine_loop_is_no_volume_and_a_frame_can_be_chosen(samples):
    pixels = np.random.default_rng(0).integers(0, 255, (6, 4, 5, *samples), np.uint8)
    write_file("a.dcm", pixels, FrameTime=33, SpacingBetweenSlices=1)
    with pytest.raises(InputError, match="cine loop of 6 frames"):
        read_images(["a.dcm"])
    np.testing.assert_array_equal(voxels(*read_images(["a.dcm"], channels=[5])), pixels[4:5])


@pytest.mark.parametrize(
    "tags",
    [
        {"SpacingBetweenSlices": -2, "DetectorInformationSequence": [item(**geometry(7))]},
        {"GridFrameOffsetVector": [0, -2, -4], **geometry(7)},
    ],
    ids=["SPECT", "dose"],
)
def test_frames_that_step_down_from_one_position(tags):
    heights = np.uint16([7, 5, 3])[:, None, None] * np.ones((4, 5), np.uint16)
    (image,) = read_images([write_file("a.dcm", heights, **tags)])
    assert (image.GetOrigin()[2], image.GetSpacing()[2], voxels(image)[:, 0, 0].tolist()) == (3, 2, [3, 5, 7])


def test_white_is_high_in_a_mammogram_and_a_float_map_keeps_its_fractions():
    write_file("a.dcm", np.uint16([[0, 95]]), PhotometricInterpretation="MONOCHROME1", BitsStored=12, HighBit=11)
    assert voxels(*read_images(["a.dcm"])).ravel().tolist() == [4095, 4000]
    shape = {"Rows": 1, "Columns": 2, "SamplesPerPixel": 1, "PhotometricInterpretation": "MONOCHROME2"}
    write_file("b.dcm", BitsAllocated=32, FloatPixelData=np.float32([0.25, -1.5]).tobytes(), **shape)
    assert voxels(*read_images(["b.dcm"])).ravel().tolist() == [0.25, -1.5]


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLosslessSV1, lambda pixels: imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=16)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEG2000Lossless, lambda pixels: imagecodecs.jpeg2k_encode(pixels, codecformat="J2K", reversible=True)),
    ],
)
@pytest.mark.parametrize("signed", [False, True])
def test_compressed_pixels(syntax, encode, signed):
    pixels = np.random.default_rng(0).integers(0, 2**16, (40, 50), np.uint16).view(np.int16 if signed else np.uint16)
    dataset = pydicom.dcmread(write_file("a.dcm", pixels))
    dataset.PixelData = encapsulate([encode(pixels if syntax == uid.JPEG2000Lossless else pixels.view(np.uint16))])
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as("a.dcm")
    np.testing.assert_array_equal(voxels(*read_images(["a.dcm"]))[0], pixels)
    dataset.file_meta.TransferSyntaxUID = uid.MPEG2MPML
    dataset.save_as("a.dcm")
    with pytest.raises(InputError, match="compressed as MPEG2"):
        read_images(["a.dcm"])


def test_deep_colours_under_run_length_encoding():
    pixels = np.random.default_rng(0).integers(0, 2**16, (4, 5, 3), np.uint16)
    dataset = pydicom.dcmread(write_file("a.dcm", pixels))
    dataset.compress(uid.RLELossless)
    dataset.save_as("a.dcm")
    np.testing.assert_array_equal(voxels(*read_images(["a.dcm"]))[0], pixels)


def test_an_old_file_without_a_preamble():
    dataset = pydicom.dcmread(write_file("a", np.int16([[-3, 4]])))
    dataset.preamble, dataset.file_meta = None, pydicom.FileMetaDataset()
    dataset.save_as("a", implicit_vr=True)
    assert voxels(*read_images(["a"])).ravel().tolist() == [-3, 4]


def siemens_header(**tags):
    """A CSA2 header: a count of tags, each with a name, a type and items of text."""
    data = struct.pack("<4s4s2I", b"SV10", b"\4\3\2\1", len(tags), 77)
    for name, (kind, *values) in tags.items():
        data += struct.pack("<64si4s3i", name.encode(), len(values), kind, 0, len(values), 77)
        data += b"".join(struct.pack("<4i8s", 8, 8, 77, 8, str(value).encode()) for value in values)
    return data


def test_a_mosaic_is_cut_into_its_slices():
    volume = np.random.default_rng(0).integers(0, 999, (4, 4, 6), np.uint16)
    tags = geometry(10) | {"ImageType": ["ORIGINAL", "PRIMARY", "MOSAIC"], "SpacingBetweenSlices": 3}
    dataset = pydicom.dcmread(write_file("a.dcm", np.block([[volume[0], volume[1]], [volume[2], volume[3]]]), **tags))
    with pytest.raises(InputError, match="mosaic without Siemens' private header"):
        read_images(["a.dcm"])
    header = siemens_header(
        NumberOfImagesInMosaic=(b"US", 3), SliceNormalVector=(b"FD", 0, 0, -1), AcquisitionMatrixText=(b"SH", "4p*6")
    )
    dataset.private_block(0x0029, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", header)
    dataset.save_as("a.dcm")
    (image,) = read_images(["a.dcm"])
    np.testing.assert_array_equal(voxels(image), volume[2::-1])
    assert image.TransformIndexToPhysicalPoint((0, 0, 2)) == pytest.approx((3 * 0.8, 2 * 0.9, 10))
    assert image.GetOrigin()[2] == pytest.approx(4)
