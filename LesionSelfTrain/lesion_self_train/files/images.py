"""Read a patient's images."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import SimpleITK as sitk

from ..errors import InputError
from ..image.inputs import channels_of
from ..image.volume import Volume
from ..paths.formats import ANALYZE, FREESURFER, NIFTI, READABLE, bare_name, has_suffix, is_picture
from .checks import check_exists
from .dicom import is_dicom
from .itk import read_itk
from .nifti import copy_forms, grid_beside, read_nifti
from .pictures import laid_over, read_picture
from .scan import Scan

NIFTI_FAMILY = (*NIFTI, *ANALYZE, *FREESURFER)


def read_images(
    paths: Sequence[Path | str], series: Sequence[str] = (), channels: Sequence[int] = ()
) -> list[sitk.Image]:
    """The images in files and DICOM folders, with one for each phase of a dynamic scan.

    Args:
        paths: The first one's grid is that of the result.
        series: The numbers or descriptions of the series to take from a DICOM folder.
        channels: Which phases, sequences or colours to keep, and in which order, counted from 1 through all paths.
    """
    return read_scan(paths, series, channels).images


def read_scan(paths: Sequence[Path | str], series: Sequence[str] = (), channels: Sequence[int] = ()) -> Scan:
    """As `read_images`, with what the files say about each image."""
    scans: list[Scan] = []
    for path in map(Path, paths):
        scan = _read(path, series)
        if not channels and scan.acquisitions[0].repeat == "cine":
            count = len(scan.images)
            raise InputError(f"{path} is a cine loop of {count} frames, not a volume; choose a frame with --channels.")
        images = [_beside(image, scans[0].images[0], path) for image in scan.images] if scans else scan.images
        scans.append(Scan(images, [replace(each, name=bare_name(path)) for each in scan.acquisitions], scan.frames))
    scan = Scan.joined(scans)
    if channels:
        return _selected(scan, channels)
    if any(scan.frames) and len(paths) + len(series) > 1:
        from .dicom.runs import with_runs_joined

        return with_runs_joined(scan)
    return scan


def check_format(path: Path) -> None:
    check_exists(path)
    if not has_suffix(path, *READABLE, *ANALYZE):
        raise InputError(f"{path} is in none of the formats that are read; save it as NRRD, NIfTI or DICOM.")


def _read(path: Path, series: Sequence[str]) -> Scan:
    if is_dicom(path):
        from .dicom.series import read_dicom  # pydicom is a tenth of a cold start

        return read_dicom(path, series)
    check_format(path)
    return (
        read_picture(path) if is_picture(path) else (read_nifti if has_suffix(path, *NIFTI_FAMILY) else read_itk)(path)
    )


def _beside(image: sitk.Image, first: sitk.Image, path: Path) -> sitk.Image:
    if is_picture(path):
        return laid_over(image, first, path)
    volume, grid = Volume.of(image), grid_beside(image, first)
    moved = (grid.to_world != volume.grid.to_world).any()
    image = Volume(volume.array, grid).to_image() if moved else image
    copy_forms(first, image)  # any phase may come to lead
    return image


def _selected(scan: Scan, numbers: Sequence[int]) -> Scan:
    """Each colour counts as a channel, except in the frames of a loop."""
    channels = [
        (index, channel)
        for index, image in enumerate(scan.images)
        for channel in ([Volume.of(image)] if scan.acquisitions[index].repeat == "cine" else channels_of(image))
    ]
    chosen = Scan([], [], [])
    for number in numbers:
        if not 1 <= number <= len(channels):
            raise InputError(f"The images have no channel {number}; choose from 1 to {len(channels)}.")
        index, channel = channels[number - 1]
        source, acquisition = scan.images[index], scan.acquisitions[index]
        split = channel.array.ndim < Volume.of(source).array.ndim
        chosen.images.append(channel.to_image(source.GetDimension()) if split else source)
        chosen.acquisitions.append(replace(acquisition, repeat="colour") if split else acquisition)
        chosen.frames.append(scan.frames[index])
    return chosen
