"""Write a result as a segmentation, a label image or a picture."""

from collections.abc import Collection, Mapping
from pathlib import Path

import SimpleITK as sitk

from ..atomic import replacing
from ..errors import InputError
from ..image.labels import LESION
from ..image.volume import Volume
from ..paths.formats import DICOM, NIFTI, SEGMENTATION, TIFF, has_suffix, is_picture
from ..result import Result
from .checks import quietly
from .itk import write_itk
from .nifti import write_nifti
from .pictures import write_picture
from .scan import Scan
from .segments import LESION_NAME, as_segmentation

VOLUMES = (".nrrd", *NIFTI, ".mha")
LABELLED = (SEGMENTATION, *VOLUMES, DICOM)
MASKS = (*LABELLED, ".png", *TIFF)


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if not has_suffix(path, *suffixes):
        raise InputError(f"{path} cannot be written in that format; end its name with one of {', '.join(suffixes)}.")


def write_result(
    path: Path | str, result: Result, tissues: Mapping[int, str] | None = None, scan: Scan | None = None
) -> None:
    """A .seg.nrrd or a DICOM SEG gets the lesion and the named `tissues`; any other file gets the lesion alone.

    DICOM needs the `scan`, and NIfTI takes its forms from it.
    """
    path, names = Path(path), {LESION: LESION_NAME, **(tissues or {})}
    check_suffix(path, MASKS)
    if has_suffix(path, DICOM):
        _write_seg(path, Volume.of(result.labels), names, scan)
    elif is_picture(path):
        _write_slice(path, result.mask)
    elif has_suffix(path, SEGMENTATION):
        write_image(path, as_segmentation(Volume.of(result.labels), names))
    else:
        write_image(path, result.mask, scan)


def write_lesions(path: Path, labels: Volume, names: Mapping[int, str], scan: Scan) -> None:
    """A segment or a label value for each of the named labels, which are all lesions."""
    check_suffix(path, LABELLED)
    if has_suffix(path, DICOM):
        _write_seg(path, labels, names, scan, lesions=names)
    elif has_suffix(path, SEGMENTATION):
        write_image(path, as_segmentation(labels, names, lesions=names))
    else:
        write_image(path, labels.to_image(scan.images[0].GetDimension()), scan)


def write_image(path: Path, image: sitk.Image, scan: Scan | None = None) -> None:
    """As NRRD, MetaImage or NIfTI."""
    check_suffix(path, VOLUMES)
    with replacing(path) as partial:
        if has_suffix(path, *NIFTI):
            write_nifti(partial, image, scan.images[0] if scan else image)
        else:
            write_itk(partial, image)


def _write_seg(
    path: Path, labels: Volume, names: Mapping[int, str], scan: Scan | None, lesions: Collection[int] = (LESION,)
) -> None:
    if not (scan and scan.frames[0]):
        raise InputError(f"{path} would be a DICOM SEG, which needs a DICOM image; write a .seg.nrrd or NIfTI file.")
    from .dicom.seg_writer import encoded_seg  # pydicom is a tenth of a cold start

    with replacing(path) as partial, quietly():
        partial.write_bytes(encoded_seg(labels, names, scan.frames[0], lesions))


def _write_slice(path: Path, mask: sitk.Image) -> None:
    """White on black, since 1 on 0 looks empty."""
    pixels = sitk.GetArrayViewFromImage(mask).squeeze()
    if pixels.ndim != 2:
        raise InputError(f"{path} can hold one slice only; write a .seg.nrrd, NRRD or NIfTI file.")
    with replacing(path) as partial:
        write_picture(partial, pixels * 255)
