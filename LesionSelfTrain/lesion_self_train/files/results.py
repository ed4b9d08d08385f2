"""Write a result as a segmentation, a label image or a picture."""

from collections.abc import Mapping
from pathlib import Path

import SimpleITK as sitk

from ..atomic import replacing
from ..errors import InputError
from ..image.labels import LESION
from ..image.volume import Volume
from ..paths.formats import NIFTI, SEGMENTATION, has_suffix, is_picture
from ..result import Result
from .segments import LESION_NAME, as_segmentation

VOLUMES = (".nrrd", *NIFTI, ".mha")
MASKS = (SEGMENTATION, *VOLUMES, ".png", ".tif", ".tiff")


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if not has_suffix(path, *suffixes):
        raise InputError(f"{path} cannot be written in that format; end its name with one of {', '.join(suffixes)}.")


def write_result(
    path: Path | str, result: Result, tissues: Mapping[int, str] | None = None, notes: Mapping[str, str] | None = None
) -> None:
    """A .seg.nrrd gets the lesion and the named `tissues`; any other file gets the lesion alone.

    `notes` go into the header of a format that has one.
    """
    path = Path(path)
    check_suffix(path, MASKS)
    if has_suffix(path, SEGMENTATION):
        image = as_segmentation(Volume.of(result.labels), {LESION: LESION_NAME, **(tissues or {})})
    else:
        image = _as_picture(result.mask, path) if is_picture(path) else sitk.Image(result.mask)
    for key, text in (notes or {}).items():
        image.SetMetaData(key, text)
    write_image(path, image)


def write_image(path: Path, image: sitk.Image) -> None:
    with replacing(path) as partial:
        try:
            sitk.WriteImage(image, partial, useCompression=True)
        except (RuntimeError, TypeError):
            raise InputError(f"{path} could not be written; check that the disk has room, or use NRRD.") from None


def _as_picture(mask: sitk.Image, path: Path) -> sitk.Image:
    """White on black, since 1 on 0 looks empty."""
    pixels = sitk.GetArrayViewFromImage(mask).squeeze()
    if pixels.ndim != 2:
        raise InputError(f"{path} can hold one slice only; write a .seg.nrrd, NRRD or NIfTI file.")
    return sitk.GetImageFromArray(pixels * 255)
