"""Read a patient's images."""

from collections.abc import Sequence
from pathlib import Path

import SimpleITK as sitk

from ..errors import InputError
from ..image.inputs import channels_of
from ..paths.formats import is_picture
from .dicom import is_dicom, read_dicom
from .itk import read_file
from .pictures import laid_over, read_picture


def read_images(
    paths: Sequence[Path | str], series: Sequence[str] = (), channels: Sequence[int] = ()
) -> list[sitk.Image]:
    """The images in files and DICOM folders, with one for each phase of a dynamic scan.

    Args:
        paths: The first one's grid is that of the result.
        series: The numbers or descriptions of the series to take from a DICOM folder.
        channels: Which phases, sequences or colours to keep, and in which order, counted from 1 through all paths.
    """
    images: list[sitk.Image] = []
    for path in map(Path, paths):
        if is_dicom(path):
            images += read_dicom(path, series)
        elif is_picture(path):
            images.append(laid_over(read_picture(path), images[0] if images else None, path))
        else:
            images += _phases(read_file(path))
    return _selected(images, channels) if channels else images


def _phases(image: sitk.Image) -> list[sitk.Image]:
    if image.GetDimension() <= 3:
        return [image]
    return [phase for index in range(image.GetSize()[-1]) for phase in _phases(image[..., index])]


def _selected(images: list[sitk.Image], numbers: Sequence[int]) -> list[sitk.Image]:
    channels = channels_of(images)
    for number in numbers:
        if not 1 <= number <= len(channels):
            raise InputError(f"The images have no channel {number}; choose from 1 to {len(channels)}.")
    return [channels[number - 1].to_image(images[0].GetDimension()) for number in numbers]
