"""The pixels of a TIFF file, through tifffile."""

from math import prod
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..image.phases import Repeat
from .checks import check_size


def read_tiff(path: Path, as_labels: bool) -> tuple[np.ndarray, Repeat, int]:
    """Pixels indexed (image, slice, row, column, sample), what differs between the images, and the orientation tag."""
    from tifffile import PHOTOMETRIC, TiffFile  # Slicer lacks it

    with TiffFile(path) as file:
        first, page = file.series[0], file.series[0].keyframe
        parts = [each for each in file.series if each.shape == first.shape]  # pages that were appended one by one
        check_size(path, len(parts) * prod(first.shape))
        file.filehandle.seek(file.pages.next_page_offset)
        if any(file.filehandle.read(file.tiff.offsetsize)):  # tifffile only logs that further pages are lost
            raise EOFError
        array = np.stack([part.asarray() for part in parts])
        colours, kind, orientation = page.colormap, page.photometric, page.tags.valueof("Orientation", 1)
    axes = f"I{first.axes}"
    array = np.moveaxis(array, axes.index("S"), -1) if "S" in axes else array[..., np.newaxis]
    axes = axes.replace("S", "")
    repeats = [index for index, axis in enumerate(axes) if axis in "TC"]  # any other axis counts slices
    array = np.moveaxis(array, repeats, range(len(repeats)))
    array = array.reshape(prod(array.shape[: len(repeats)]), -1, *array.shape[-3:])
    if kind == PHOTOMETRIC.MINISWHITE and array.dtype.kind in "ub":
        array = np.invert(array) & array.dtype.type(2**page.bitspersample - 1)
    elif kind == PHOTOMETRIC.PALETTE:
        shown = (colours.T >> 8 * int(colours.max() > 255)).astype(np.uint8)[array[..., 0].astype(np.intp)]
        array = array if as_labels and np.ptp(shown, axis=-1).any() else shown
    elif kind not in (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR):
        raise InputError(f"{path} holds colours for print or from a sensor; save it in grey or RGB.")
    if array.dtype in (bool, np.float16):  # SimpleITK has neither
        array = array * np.uint8(255) if array.dtype == bool else array.astype(np.float32)
    return array, "contrast" if "C" in axes else "unknown", int(orientation)
