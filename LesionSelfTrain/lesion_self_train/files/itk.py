"""NRRD and MetaImage, through SimpleITK."""

import errno
import locale
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import prod
from pathlib import Path
from threading import RLock
from urllib.parse import unquote

import SimpleITK as sitk

from ..errors import InputError
from ..image.phases import frame_acquisitions
from ..image.volume import Volume
from ..paths.formats import METAIMAGE, has_suffix
from .checks import check_placed, check_size, reading
from .scan import Scan

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_LONGEST_HEADER = 2**16
_STDERR = 2
_process_state = RLock()


def read_itk(path: Path) -> Scan:
    """The phases of a Slicer Sequence or MultiVolume come with their times."""
    image = read_file(path)
    keys = ("MultiVolume.FrameLabels", "axis 0 index values", "axis 3 index values")
    labels = " ".join(header_text(image, key) for key in keys).replace(",", " ").split()
    images = phases_of(image, may_be_colour=len(labels) != image.GetNumberOfComponentsPerPixel())
    scan = Scan.of(images, "diffusion" if header_text(image, "modality") == "DWMRI" else "unknown")
    if len(labels) != len(images) or len(images) == 1:
        return scan
    unit = header_text(image, "MultiVolume.FrameIdentifyingDICOMTagUnits") or _sequence_unit(path)
    tag = header_text(image, "MultiVolume.FrameIdentifyingDICOMTagName")
    return Scan(images, frame_acquisitions([*map(unquote, labels)], unit, tag), scan.frames)


def _sequence_unit(path: Path) -> str:
    """ITK does not pass on a NRRD's units. Only the axis that is not in space has one."""
    with path.open("rb") as file:
        header = file.read(_LONGEST_HEADER).decode(errors="replace").partition("\n\n")[0]
    return "".join(re.findall(r'(?m)^units:.*?"(\w+)"', header))


def phases_of(image: sitk.Image, may_be_colour: bool = True) -> list[sitk.Image]:
    """Along further axes, and along the components unless they are a colour."""
    if image.GetDimension() > 3:
        return [phase for index in range(image.GetSize()[-1]) for phase in phases_of(image[..., index])]
    count = image.GetNumberOfComponentsPerPixel()
    is_colour = count == 3 and (image.GetDepth() <= 1 or image.GetPixelID() == sitk.sitkVectorUInt8)
    if count == 1 or (may_be_colour and is_colour):
        return [image]
    return [sitk.VectorIndexSelectionCast(image, index) for index in range(count)]


def read_file(path: Path) -> sitk.Image:
    reader = read_header(path)
    check_size(path, prod(reader.GetSize()) * reader.GetNumberOfComponents())
    with reading(path), _calling_itk():
        image: sitk.Image = reader.Execute()
        further = [0] * (image.GetDimension() - 3)
        check_placed(path, Volume.of(image[:1, :1, :1, *further] if further else image).grid)
    return image


def read_header(path: Path) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetImageIO("MetaImageIO" if has_suffix(path, *METAIMAGE) else "")  # ITK would miss .MHA
    with reading(path), _calling_itk():
        reader.SetFileName(_file_name(path))
        reader.ReadImageInformation()
    return reader


def header_text(source: sitk.Image | sitk.ImageFileReader, key: str, default: str = "") -> str:
    text: str = source.GetMetaData(key) if source.HasMetaDataKey(key) else default
    return text.encode(errors="replace").decode().strip(" \0")  # bytes that are not UTF-8 could not be written again


def write_itk(path: Path, image: sitk.Image) -> None:
    """ITK does not notice a full disk, so the compressed voxels are read back, down to their checksum."""
    name = _file_name(path)
    try:
        with _calling_itk():
            sitk.WriteImage(image, name, useCompression=True)
        end_of_header = b"\nElementDataFile = LOCAL\n" if has_suffix(path, *METAIMAGE) else b"\n\n"
        zlib.decompress(path.read_bytes().partition(end_of_header)[2], _GZIP_OR_ZLIB)
    except (RuntimeError, zlib.error):
        raise OSError(errno.ENOSPC, "only a part of it reached the disk") from None


@contextmanager
def _calling_itk() -> Iterator[None]:
    """ITK writes its complaints to the process's error stream, and opens files by the C library's locale."""
    with _process_state, ExitStack() as undo:
        if sys.__stderr__:  # a Windows application has none
            undo.callback(os.close, stream := os.dup(_STDERR))
            undo.callback(os.dup2, stream, _STDERR)
            os.dup2(undo.enter_context(Path(os.devnull).open("w")).fileno(), _STDERR)
        if os.name == "nt":  # where that is not UTF-8, so that an umlaut names another file
            undo.callback(locale.setlocale, locale.LC_CTYPE, locale.setlocale(locale.LC_CTYPE))
            locale.setlocale(locale.LC_CTYPE, ".UTF8")
        yield


def _file_name(path: Path) -> str:
    if (name := str(path).encode(errors="replace").decode()) != str(path):
        raise InputError(f"The path {name} is not valid UTF-8, which SimpleITK needs; rename the file or its folder.")
    return name
