"""Small DICOM files, written with pydicom."""

from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom import config, uid

PATIENT = {"PatientName": "Secretname^Anna", "PatientID": "SECRETID42", "PatientBirthDate": "19610203"}


def item(**tags):
    dataset = pydicom.Dataset()
    with config.disable_value_validation():  # hospitals' files break the rules too
        dataset.update(tags)
    return dataset


def geometry(height):
    orientation = [1, 0, 0, 0, 1, 0]
    return {"ImagePositionPatient": [0, 0, height], "ImageOrientationPatient": orientation, "PixelSpacing": [0.9, 0.8]}


def write_file(path, pixels=None, **tags):
    dataset = item(SOPClassUID=uid.MRImageStorage, Modality="MR", SeriesInstanceUID="1.2", SeriesNumber=1, **PATIENT)
    dataset.file_meta = pydicom.FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    if pixels is not None:
        dataset.set_pixel_data(pixels, "RGB" if pixels.shape[2:][-1:] == (3,) else "MONOCHROME2", 8 * pixels.itemsize)
    dataset.SOPInstanceUID = uid.generate_uid(entropy_srcs=[str(path)])
    dataset.update(item(**tags))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return Path(path)


def write_frames(path, pixels, groups, measures=None, **tags):
    """An enhanced file of axial frames, each with functional groups of its own."""
    shared = item(
        PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
        PixelMeasuresSequence=[item(PixelSpacing=[1, 1], **measures or {})],
    )
    return write_file(
        path, pixels, SharedFunctionalGroupsSequence=[shared], PerFrameFunctionalGroupsSequence=groups, **tags
    )


def write_series(folder, phases, number=3, description="T1 dynamic", tilt=0):
    """File names follow neither position nor time, and each slice has a scale of its own."""
    paths = []
    for time, phase in enumerate(phases):
        for index, pixels in enumerate(sitk.GetArrayFromImage(phase)):
            x, y, z = phase.TransformIndexToPhysicalPoint((0, 0, index))
            scale = 1 + index % 2
            path = write_file(
                Path(folder, uid.generate_uid(entropy_srcs=[str((number, time, index))])[-9:]),
                pixels.astype(np.uint16) * scale,
                StudyInstanceUID="1.7",
                FrameOfReferenceUID="1.8",
                SeriesInstanceUID=f"1.2.{number}",
                SeriesNumber=number,
                SeriesDescription=description,
                AcquisitionTime=f"{9 + time:02}0000.25",
                InstanceNumber=99 - index,
                ImagePositionPatient=[x, y + tilt * index, z],
                ImageOrientationPatient=[1, 0, 0, 0, 1, 0],
                PixelSpacing=[1, 1],
                RescaleSlope=1 / scale,
                RescaleIntercept=0,
            )
            paths.append(path)
    return paths
