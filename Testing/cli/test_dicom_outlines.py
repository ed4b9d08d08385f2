"""DICOM SEG and RTSTRUCT are read onto the right voxels, and our SEG is read by highdicom."""

import json
import zlib
from pathlib import Path

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import get_encoder, pack_bits

import lesion_self_train as lst
from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_scan
from lesion_self_train.files.masks import read_lesions, read_mask
from lesion_self_train.files.results import write_result
from lesion_self_train.files.strokes import read_strokes
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume

from .dicom_files import PATIENT, item, write_file, write_frames, write_series

SHAPE = (12, 28, 32)
BITS = {"BitsAllocated": 1, "BitsStored": 1, "HighBit": 0}

voxels = sitk.GetArrayFromImage


def on_grid_of(image, labels):
    return labels_on(Volume.of(image).grid, Volume.of(labels))


def block(*box):
    mask = np.zeros(SHAPE, bool)
    mask[box] = True
    return mask


def write_seg(path, masks, kind="BINARY", measures=None):
    """On the tiny case's grid, from the top down, and without the empty frames."""
    layers = list(masks.values())
    if kind == "LABELMAP":
        layers, masks = [sum(number * mask for number, mask in enumerate(layers, 1))], {"Background": None} | masks
    kept = [(n, z) for n, layer in enumerate(layers) for z in np.flatnonzero(layer.any(axis=(1, 2)))[::-1].tolist()]
    pixels = np.uint8([layers[n][z] for n, z in kept])
    groups = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[-40, 10, 100 + 2 * z])],
            SegmentIdentificationSequence=[item(ReferencedSegmentNumber=n + 1)] if kind != "LABELMAP" else [],
        )
        for n, z in kept
    ]
    segments = [item(SegmentNumber=n, SegmentLabel=name) for n, name in enumerate(masks, int(kind != "LABELMAP"))]
    tags = {"SOPClassUID": uid.SegmentationStorage, "SegmentationType": kind, "SegmentSequence": segments}
    if kind == "FRACTIONAL":
        pixels, tags["MaximumFractionalValue"] = 40 + 20 * pixels, 100
    elif kind == "BINARY":
        tags |= BITS | {"PixelData": pack_bits(pixels)}
    return write_frames(path, pixels, groups, {"SpacingBetweenSlices": 2} if measures is None else measures, **tags)


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_segments_with_gaps(case, kind):
    masks = {"Left": block([1, 2, 8], slice(3, 9), slice(2, 5)), "Right": block([2, 11], slice(12, 20), slice(20, 31))}
    write_seg("export/a.dcm", masks, kind)
    for path in ("export", "export/a.dcm"):
        lesions = read_lesions(path)
        assert list(lesions) == ["Left", "Right"]
        np.testing.assert_array_equal([on_grid_of(case.image, each) for each in lesions.values()], [*masks.values()])
    np.testing.assert_array_equal(on_grid_of(case.image, read_mask("export")), masks["Left"] | masks["Right"])


def test_a_fractional_seg_of_zeros_and_ones_is_not_empty(case):
    dataset = pydicom.dcmread(write_seg("a.dcm", {"Lesion": voxels(case.truth) > 0}, "FRACTIONAL"))
    dataset.PixelData = np.uint8(dataset.pixel_array > 50).tobytes()
    dataset.save_as("a.dcm")
    np.testing.assert_array_equal(on_grid_of(case.image, read_mask("a.dcm")), voxels(case.truth))


def test_overlapping_segments_stay_whole_and_strokes_are_found_by_name(case):
    strokes = voxels(case.strokes)
    write_seg("a.dcm", {"Result": voxels(case.truth) > 0, "Lesion": strokes == 1, "Background": strokes == 2})
    np.testing.assert_array_equal(on_grid_of(case.image, read_strokes("a.dcm").labels), strokes)
    write_seg("b.dcm", {"Mass": voxels(case.truth) > 0, "Core": strokes == 1})
    assert [each.array.sum() for each in read_lesions("b.dcm").values()] == [voxels(case.truth).sum(), 14]


def test_a_seg_that_gives_no_step_takes_the_images(case):
    mask = block([2, 8], slice(3, 9), slice(2, 5))
    write_seg("a.dcm", {"Lesion": mask}, measures={})
    np.testing.assert_array_equal(on_grid_of(case.image, read_mask("a.dcm", case.image)), mask)


def run_length(data):
    shape = {"rows": 1, "columns": len(data), "number_of_frames": 1, "samples_per_pixel": 1}
    kind = {"bits_allocated": 8, "bits_stored": 8, "pixel_representation": 0}
    return get_encoder(uid.RLELossless).encode(data, photometric_interpretation="MONOCHROME2", **shape, **kind)


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.RLELossless, lambda frame: run_length(frame.tobytes())),
        (uid.RLELossless, lambda frame: run_length(pack_bits(frame))),
        ("1.2.840.10008.1.2.8.1", lambda frame: zlib.compress(pack_bits(frame), wbits=-15)),
        (uid.DeflatedExplicitVRLittleEndian, None),
    ],
)
def test_a_compressed_binary_seg(case, syntax, encode):
    dataset = pydicom.dcmread(write_seg("a.dcm", {"Lesion": voxels(case.truth) > 0}))
    if encode:
        dataset.PixelData = encapsulate([encode(frame) for frame in dataset.pixel_array])
    dataset.file_meta.TransferSyntaxUID = syntax
    pydicom.dcmwrite("a.dcm", dataset, implicit_vr=False, little_endian=True, force_encoding=True)
    np.testing.assert_array_equal(on_grid_of(case.image, read_mask("a.dcm")), voxels(case.truth))


def write_structures(path, kinds=(), **structures):
    """Each contour is a square around (x, y) = (-24.5, 23.5), given by its half width and its height."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])

    def contour(half, height):
        points = np.c_[corners * half + (-24.5, 23.5), np.resize(height, 4)]
        return item(ContourGeometricType="CLOSED_PLANAR", ContourData=points.ravel().tolist())

    numbered = list(enumerate(structures.items(), start=1))
    return write_file(
        path,
        SOPClassUID=uid.RTStructureSetStorage,
        StructureSetROISequence=[item(ROINumber=n, ROIName=name) for n, (name, _) in numbered],
        RTROIObservationsSequence=[
            item(ReferencedROINumber=n, RTROIInterpretedType=kind) for n, kind in enumerate(kinds, start=1)
        ],
        ROIContourSequence=[
            item(ReferencedROINumber=n, ContourSequence=[contour(*each) for each in squares])
            for n, (_, squares) in numbered
        ],
    )


def test_contours_are_filled_with_their_holes_and_gaps(case):
    write_structures("a.dcm", Ring=[(4, 104), (1, 104), (4, 106), (4, 116)], Thick=[(2, z) for z in (104, 110, 116)])
    ring, thick = (on_grid_of(case.image, each) for each in read_lesions("a.dcm", case.image).values())
    np.testing.assert_array_equal(
        ring, block([2, 3, 8], slice(10, 18), slice(12, 20)) & ~block(2, slice(13, 15), slice(15, 17))
    )
    np.testing.assert_array_equal(thick, block(slice(1, 10), slice(12, 16), slice(14, 18)))


@pytest.mark.parametrize(
    ("kinds", "names"),
    [(["GTV", "ORGAN"], ["Primary", "Lung"]), ([], ["GTV-1", "Lung"]), (["", "EXTERNAL"], ["Tumour", "Body"])],
)
def test_the_lesion_of_a_treatment_plan_is_its_tumour(case, kinds, names):
    write_structures("a.dcm", kinds, **dict(zip(names, [[(2, 104)], [(9, 104)]], strict=True)))
    found = on_grid_of(case.image, read_mask("a.dcm", case.image))
    np.testing.assert_array_equal(found, block(2, slice(12, 16), slice(14, 18)))


def test_contours_are_not_cut_off_at_the_edge_of_a_cropped_result(cli, case):
    write_structures("truth.dcm", Lesion=[(4, z) for z in (104, 106, 108, 110)])
    sitk.WriteImage(case.image[12:20, 12:16, 3:5] * 0 + 1, "quarter.nrrd")
    assert json.loads(cli("evaluate", "quarter.nrrd", "truth.dcm", "--json").out)["dice"] == pytest.approx(0.4)


def test_contours_that_cannot_be_filled_are_refused_for_what_they_are(case):
    with pytest.raises(InputError, match="RTSTRUCT, whose contours need an image"):
        read_mask(write_structures("a.dcm", Lesion=[(4, 104)]))
    with pytest.raises(InputError, match="cross the image's slices"):
        read_mask(write_structures("a.dcm", Lesion=[(4, [104, 104, 110, 110])]), case.image)
    with pytest.raises(InputError, match="no closed contour"):
        read_mask(write_structures("a.dcm", Lesion=[]), case.image)


def segmented(source, case):
    """With a further tissue class. The strokes lie on the image voxel for voxel."""
    scan = read_scan([source])
    strokes = voxels(case.strokes)[slice(None) if scan.images[0].GetDepth() > 1 else slice(6, 7)]
    strokes[:, 3] *= 2
    result = lst.segment(scan.images, Volume(strokes, Volume.of(scan.images[0]).grid))
    write_result("a.dcm", result, {4: "Gefäß"}, scan=scan)
    assert {1, 4} <= set(voxels(result.labels).flat)
    return result, np.stack([voxels(result.labels) == label for label in (1, 4)], axis=-1)


@pytest.mark.parametrize("tilt", [0, 0.5])
def test_our_seg_reads_back_here_and_in_highdicom(case, tilt):
    sources = [pydicom.dcmread(path) for path in write_series("dicom", [case.image], tilt=tilt)]
    result, expected = segmented("dicom", case)
    np.testing.assert_array_equal(on_grid_of(result.mask, read_mask("a.dcm")), expected[..., 0])
    seg = pytest.importorskip("highdicom").seg.segread("a.dcm")
    instances = [source.SOPInstanceUID for source in sources]
    np.testing.assert_array_equal(
        seg.get_pixels_by_source_instance(instances, assert_missing_frames_are_empty=True), expected
    )
    for frame, groups in zip(seg.pixel_array, seg.PerFrameFunctionalGroupsSequence, strict=True):
        index = result.mask.TransformPhysicalPointToIndex(groups.PlanePositionSequence[0].ImagePositionPatient)
        number = groups.SegmentIdentificationSequence[0].ReferencedSegmentNumber
        assert index[:2] == (0, 0)
        np.testing.assert_array_equal(frame, expected[index[2], ..., number - 1])
    if not tilt:  # highdicom's volumes cannot shear
        volume = seg.get_volume()
        marked = volume.map_indices_to_reference(np.argwhere(volume.array[..., 0]))
        wanted = Volume.of(result.mask).grid.world_points(np.argwhere(expected[..., 0]))
        assert sorted(marked.tolist()) == sorted(wanted.tolist())
    assert [(each.SegmentLabel, each.SegmentAlgorithmType) for each in seg.SegmentSequence] == [
        ("Lesion", "SEMIAUTOMATIC"),
        ("Gefäß", "SEMIAUTOMATIC"),
    ]
    assert {name: seg.get(name) for name in PATIENT} == PATIENT
    assert (seg.StudyInstanceUID, seg.FrameOfReferenceUID) == ("1.7", "1.8")


def test_our_seg_of_an_image_without_a_position(case):
    source = pydicom.dcmread(write_file("image.dcm", voxels(case.image)[6], ImagerPixelSpacing=[0.5, 0.5]))
    result, expected = segmented("image.dcm", case)
    np.testing.assert_array_equal(on_grid_of(result.mask, read_mask("a.dcm")), expected[..., 0])
    seg = pytest.importorskip("highdicom").seg.segread("a.dcm")
    np.testing.assert_array_equal(seg.get_pixels_by_source_instance([source.SOPInstanceUID]), expected)


def test_the_command_writes_a_seg_for_dicom_alone(cli, refusal, case, write_case, dice):
    write_case(Path("case"))
    write_series("dicom", [case.image // 3, case.image])
    assert "needs a DICOM image" in refusal("segment", "case/image.nrrd", "--seeds", "case/strokes.nrrd", "-o", "a.dcm")
    assert cli("segment", "dicom", "--seeds", "case/strokes.nrrd", "-o", "dicom/a.dcm").code == 0
    assert dice(read_mask("dicom/a.dcm"), case.truth) > 0.8
    assert len(read_scan(["dicom"]).images) == 2
