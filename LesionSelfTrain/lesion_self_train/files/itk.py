"""Read through SimpleITK: the header first, and with a plain message for what fails."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from threading import RLock

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..limits import MOST_IMAGE_VALUES
from ..paths.formats import METAIMAGE, NIFTI, has_suffix

SHORTEST, LONGEST = 1e-6, 1e9  # mm; lengths outside this range come from damage

_FLATTEST = 0.01  # the volume that three unit axes span
_STDERR = 2
_redirecting = RLock()


def read_file(path: Path) -> sitk.Image:
    reader = read_header(path)
    check_size(path, prod(reader.GetSize()) * reader.GetNumberOfComponents())
    with reading(path):
        if has_suffix(path, *NIFTI):
            _read_last_byte(path, reader)
        image: sitk.Image = reader.Execute()
    if not _is_placed(image):
        raise InputError(f"{path} has no valid spacing, origin or direction; correct its header, or export it again.")
    return image


def read_header(path: Path, image_io: str = "") -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetImageIO("MetaImageIO" if has_suffix(path, *METAIMAGE) else image_io)  # ITK would miss .MHA
    with reading(path):
        reader.SetFileName(str(path))
        reader.ReadImageInformation()
    return reader


def header_text(source: sitk.Image | sitk.ImageFileReader, key: str, default: str = "") -> str:
    text: str = source.GetMetaData(key) if source.HasMetaDataKey(key) else default
    return text.encode(errors="replace").decode().strip(" \0")  # bytes that are not UTF-8 could not be written again


def check_size(path: Path, values: int, limit: int = MOST_IMAGE_VALUES) -> None:
    if values > limit:
        raise InputError(f"{path} holds {values:,} values and the limit is {limit:,}; crop or resample it.")


def check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Replace whatever the libraries raise or print about a bad file with one sentence."""
    check_exists(path)
    try:
        with _native_messages_dropped():
            yield
    except InputError:
        raise
    except PermissionError:
        raise InputError(f"{path} may not be read; check its permissions.") from None
    except (RuntimeError, OSError, EOFError, SyntaxError, TypeError, ValueError, zlib.error) as error:
        if "orthonormal" in str(error):
            raise InputError(f"{path} has sheared axes, which ITK refuses; resample it to square ones.") from None
        raise InputError(
            f"{path} is damaged, cut short or not an image; copy it again, or save it as NRRD or NIfTI."
        ) from None


@contextmanager
def _native_messages_dropped() -> Iterator[None]:
    """ITK's readers write to the process's error stream, and GDCM may quote a patient's tags there."""
    with _redirecting, Path(os.devnull).open("w") as nowhere:
        stream = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(stream, _STDERR)
            os.close(stream)


def _is_placed(image: sitk.Image) -> bool:
    spacing, direction = np.array(image.GetSpacing()[:3]), np.reshape(image.GetDirection(), (image.GetDimension(), -1))
    in_range = (spacing > SHORTEST).all() and (
        np.abs([*spacing, *image.GetOrigin()[:3], *direction.flat]) < LONGEST
    ).all()
    return bool(in_range and abs(np.linalg.det(direction)) > _FLATTEST)


def _read_last_byte(path: Path, header: sitk.ImageFileReader) -> None:
    """ITK fills the missing part of a truncated NIfTI file with zeros."""
    sizes = [int(header_text(header, f"dim[{axis}]")) for axis in range(8)]
    data = prod(sizes[1 : sizes[0] + 1]) * int(header_text(header, "bitpix")) // 8
    with gzip.open(path) if has_suffix(path, ".gz") else path.open("rb") as file:
        file.seek(int(float(header_text(header, "vox_offset"))) + data - 1)
        if not file.read(1):
            raise EOFError
