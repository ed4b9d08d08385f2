"""Read each image file under the given folders, and compare its values and position with what a peer reads.

It is meant for the sample files of pydicom, highdicom, nibabel and dcmqi. The peers need highdicom[libjpeg].
"""

import logging
import sys
import warnings
from collections import Counter
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import SimpleITK as sitk
from highdicom.spatial import PixelToReferenceTransformer
from pydicom import uid
from pydicom.pixels import apply_color_lut, apply_modality_lut

from lesion_self_train.errors import InputError
from lesion_self_train.files.dicom import is_dicom
from lesion_self_train.files.images import read_images
from lesion_self_train.files.labels import read_labels
from lesion_self_train.image.volume import Volume

OTHERS = (".nrrd", ".nii", ".nii.gz", ".hdr", ".mgz", ".mnc", ".PAR", ".HEAD", ".v")
LOSSY = 0.5  # grey levels by which two JPEG decoders may differ on average


def images_in(path):
    try:
        return read_images([path])
    except InputError as error:
        if "cine loop" not in str(error):
            raise
        return read_images([path], channels=range(1, pydicom.dcmread(path).NumberOfFrames + 1))


def corners(dataset, number):
    """Three corners of a frame in the patient, by highdicom."""
    pixels = np.array([[0, 0], [dataset.Columns - 1, 0], [0, dataset.Rows - 1]])
    position = (group(dataset, number, "PlanePositionSequence") or dataset).get("ImagePositionPatient")
    orientation = (group(dataset, number, "PlaneOrientationSequence") or dataset).get("ImageOrientationPatient")
    spacing = (group(dataset, number, "PixelMeasuresSequence") or dataset).get("PixelSpacing")
    if not (position and orientation and spacing):
        return None
    offset = dataset.GridFrameOffsetVector[number - 1] if "GridFrameOffsetVector" in dataset else 0
    place = PixelToReferenceTransformer(image_position=position, image_orientation=orientation, pixel_spacing=spacing)
    return place(pixels) + offset * place.affine[:3, 2]


def alike(first, second, lossy):
    return np.abs(first.astype(float) - second).mean() < LOSSY if lossy else np.allclose(first, second, 1e-6, 0)


def holds(volumes, values, points, lossy=False):
    """Whether some volume has these values in the slice through these points."""
    for volume in volumes:
        planes = volume.array
        if points is not None:
            indices = np.c_[points, np.ones(3)] @ np.linalg.inv(volume.grid.to_world)[:3].T
            index, (rows, columns) = round(indices[0, 0]), values.shape[:2]
            if np.abs(indices - [[index, 0, 0], [index, 0, columns - 1], [index, rows - 1, 0]]).max() > 0.05:
                continue
            planes = planes[index : index + 1]
        if any(each.shape == values.shape and alike(each, values, lossy) for each in planes):
            return True
    return False


def frames_in(dataset):
    if dataset.BitsAllocated == 1 and dataset.file_meta.TransferSyntaxUID == uid.RLELossless:
        dataset.BitsAllocated = 8  # each pixel is encoded as a byte, which pydicom 3.0 does not expect
    array = dataset.pixel_array
    return array if int(dataset.get("NumberOfFrames") or 1) > 1 else array[np.newaxis]


def group(dataset, number, name):
    own = dataset.get("PerFrameFunctionalGroupsSequence", [])[number - 1 : number]
    found = [each[name][0] for each in (*own, *dataset.get("SharedFunctionalGroupsSequence", [])) if name in each]
    return found[0] if found else None


def segments_agree(path, dataset):
    ours, voxels = read_labels(path, None), 0
    numbers = [each.SegmentNumber for each in dataset.SegmentSequence]
    numbers = [number for number in numbers if number not in (0, dataset.get("PixelPaddingValue"))]
    masks = dict(zip(numbers, (each.mask for each in ours.segments), strict=True))
    for frame, stored in enumerate(frames_in(dataset), start=1):
        if dataset.SegmentationType == "LABELMAP":
            marked = {number: stored == number for number in numbers}
        else:
            number = group(dataset, frame, "SegmentIdentificationSequence").ReferencedSegmentNumber
            marked = {number: stored > dataset.get("MaximumFractionalValue", 0) / 2}
        for number, plane in marked.items():
            voxels += plane.sum()
            if not holds([Volume(masks[number], ours.grid)], plane, corners(dataset, frame)):
                return False
    return 0 < voxels == sum(mask.sum() for mask in masks.values())


def dicom_agrees(path, dataset, volumes):
    """pydicom decodes with pylibjpeg and scales, and highdicom places."""
    if "MOSAIC" in dataset.get("ImageType", ()):
        from nibabel.nicom.dicomwrappers import wrapper_from_data

        peer = wrapper_from_data(dataset)
        return volume_agrees(volumes, [peer.get_data().transpose(2, 0, 1)], peer.affine[:, [2, 0, 1, 3]])
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    lossy = dataset.file_meta.TransferSyntaxUID in (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
    for number, values in enumerate(frames_in(dataset), start=1):
        if dataset.PhotometricInterpretation == "MONOCHROME1":
            values = 2**dataset.BitsStored - 1 - values
        if dataset.PhotometricInterpretation == "PALETTE COLOR":
            values = apply_color_lut(values, dataset)
            values = values >> 8 * (values.itemsize - 1)
        scale = group(dataset, number, "PixelValueTransformationSequence") or dataset
        values = apply_modality_lut(values, scale) * float(dataset.get("DoseGridScaling", 1))
        likeliest_first = volumes[number - 1 :] + volumes[: number - 1]
        if not holds(likeliest_first, values, corners(dataset, number), lossy):
            return False
    return True


def volume_agrees(volumes, arrays, to_world):
    pairs = zip(volumes, arrays, strict=True)
    same = all(np.allclose(volume.array, array, equal_nan=True) for volume, array in pairs)
    return same and np.allclose(volumes[0].grid.to_world, to_world, atol=1e-3)


def agrees(path):
    """Our reader goes first, so that its refusals are seen."""
    if is_dicom(path) and "SegmentSequence" in (dataset := pydicom.dcmread(path, force=True)):
        return segments_agree(path, dataset)
    volumes = [Volume.of(image) for image in images_in(path)]
    if is_dicom(path):
        return dicom_agrees(path, dataset, volumes)
    if path.suffix == ".nrrd":
        peer = Volume.of(image := sitk.ReadImage(path))
        return volume_agrees(volumes, [sitk.GetArrayFromImage(image)], peer.grid.to_world)
    peer = nibabel.load(path)
    arrays = peer.get_fdata().T.reshape(-1, *peer.shape[2::-1])
    return volume_agrees(volumes, arrays, np.diag([-1, -1, 1, 1]) @ peer.affine[:, [2, 1, 0, 3]])


def main(folders):
    warnings.simplefilter("ignore")
    logging.disable()
    for folder in map(Path, folders):
        counts = Counter()
        for path in sorted(folder.rglob("*")):
            if not (path.is_file() and (is_dicom(path) or path.name.endswith(OTHERS))):
                continue
            try:
                outcome, reason = "agrees" if agrees(path) else "differs", ""
            except InputError as error:
                outcome, reason = "refused", str(error).replace(str(path), "It")
            except Exception as error:
                outcome, reason = "peer fails", repr(error)[:120]
            counts[outcome] += 1
            if outcome != "agrees":
                print(f"{outcome}: {path.relative_to(folder)}. {reason}")
        print(f"{folder.name}: {counts.total()} files, {dict(counts)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
