"""Time the readers against SimpleITK's own, on a CT series of 600 slices and on the same volume as NIfTI."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import imagecodecs
import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom import uid
from pydicom.encaps import encapsulate

from lesion_self_train.files.images import read_images

SLICES, SIZE = 600, 512


def write_series(folder, compressed):
    """With about as many tags as a scanner writes."""
    pixels = np.random.default_rng(0).normal(1000, 20, (SIZE, SIZE)).astype(np.uint16)
    dataset = pydicom.Dataset()
    dataset.set_pixel_data(pixels, "MONOCHROME2", 16)
    dataset.SOPClassUID, dataset.Modality, dataset.SeriesInstanceUID = uid.CTImageStorage, "CT", "1.2"
    dataset.ImageOrientationPatient, dataset.PixelSpacing = [1, 0, 0, 0, 1, 0], [0.7, 0.7]
    dataset.RescaleSlope, dataset.RescaleIntercept = 1, -1024
    private = dataset.private_block(0x0009, "FILLER", create=True)
    for number in range(100):
        private.add_new(number, "LO", "some text")
    if compressed:
        dataset.PixelData = encapsulate([imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=16)])
        dataset.file_meta.TransferSyntaxUID = uid.JPEGLosslessSV1
    folder.mkdir()
    for index in range(SLICES):
        dataset.SOPInstanceUID, dataset.ImagePositionPatient = f"1.3.{index}", [0, 0, index]
        dataset.save_as(folder / f"{index}.dcm", enforce_file_format=True)
    return folder


def with_itk(path):
    return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(path)) if path.is_dir() else path)


def seconds(read, path):
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main(repeats=3):
    with TemporaryDirectory() as folder:
        inputs = {name: write_series(Path(folder, name), name != "DICOM") for name in ("DICOM", "DICOM, lossless JPEG")}
        inputs["NIfTI"] = Path(folder, "volume.nii")
        sitk.WriteImage(sitk.Cast(with_itk(inputs["DICOM"]), sitk.sitkInt16), inputs["NIfTI"])
        print("| Input | Ours, processor seconds | SimpleITK | Ratio |\n|---|---|---|---|")
        for name, path in inputs.items():
            runs = [(seconds(lambda path: read_images([path]), path), seconds(with_itk, path)) for _ in range(repeats)]
            ours, peer = np.min(runs, axis=0)
            print(f"| {name} | {ours:.2f} | {peer:.2f} | {ours / peer:.2f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
