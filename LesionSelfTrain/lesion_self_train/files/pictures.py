"""PNG, JPEG, BMP and TIFF, placed as Slicer places them."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
import PIL.Image
import SimpleITK as sitk
from PIL import ExifTags
from scipy import ndimage as ndi

from ..errors import InputError
from ..image.grid import TOUCHING, Grid
from ..image.phases import Repeat
from ..image.volume import Volume
from ..paths.formats import JPEG, TIFF, has_suffix
from .checks import check_placed, check_size, reading
from .itk import read_file, read_header
from .scan import Scan
from .tiff import read_tiff

_RINGING = 48  # how far JPEG moves most pixels beside an edge between black and white
_FEW_GREYS = 4  # with black
# For each EXIF orientation, the stored axes and their flips that give the picture as it is shown.
_AS_SHOWN = {
    2: ((0, 1, 2), (False, False, True)),
    3: ((0, 1, 2), (False, True, True)),
    4: ((0, 1, 2), (False, True, False)),
    5: ((0, 2, 1), (False, False, False)),
    6: ((0, 2, 1), (False, False, True)),
    7: ((0, 2, 1), (False, True, True)),
    8: ((0, 2, 1), (False, True, False)),
}


def read_picture(path: Path) -> Scan:
    """Grey or RGB, without alpha."""
    volumes, repeat = _pixels(path, as_labels=False)
    return Scan.of([_image(_without_alpha(each.array), each.grid) for each in volumes], repeat, calibrated=False)


def read_label_picture(path: Path, like: sitk.Image | None) -> sitk.Image:
    """Grey values or palette numbers, laid over `like`. What is transparent is not marked."""
    volumes, _ = _pixels(path, as_labels=True)
    array = np.concatenate([each.array for each in volumes])  # ImageJ's format calls any stack's slices channels
    if array.shape[3] in (2, 4):
        array = array * (_hardened(array[..., -1]) > 0)[..., np.newaxis]
    labels = _without_alpha(array)
    if labels.ndim == 4:
        raise InputError(f"{path} is in colour, so it holds no labels; save it in grey or with a palette.")
    labels = _white(labels, path) if has_suffix(path, *JPEG) else _hardened(labels)
    return laid_over(_image(labels, Grid(labels.shape, volumes[0].grid.to_world)), like, path)


def laid_over(picture: sitk.Image, like: sitk.Image | None, path: Path) -> sitk.Image:
    """A picture belongs to another image pixel for pixel, whatever print resolution either states."""
    if like is None:
        return picture
    volume, grid = Volume.of(picture), Volume.of(like).grid
    if [size for size in volume.grid.shape if size > 1] != [size for size in grid.shape if size > 1]:
        sizes = [" x ".join(map(str, image.GetSize())) for image in (picture, like)]
        raise InputError(f"{path} has {sizes[0]} pixels and the image has {sizes[1]}; save it at the image's size.")
    return Volume(volume.array.reshape(grid.shape + volume.array.shape[3:]), grid).to_image(like.GetDimension())


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """Through memory, since Pillow misses a full disk on its last write."""
    file = BytesIO()
    if has_suffix(path, *TIFF):
        PIL.Image.fromarray(pixels).save(file, "TIFF", compression="packbits")
    else:
        PIL.Image.fromarray(pixels).save(file, "PNG")
    path.write_bytes(file.getvalue())


def _image(array: np.ndarray, grid: Grid) -> sitk.Image:
    return Volume(array, grid).to_image(2 if len(array) == 1 else 3)


def _pixels(path: Path, as_labels: bool) -> tuple[list[Volume], Repeat]:
    """Each volume has an axis of samples."""
    with reading(path):
        stack, repeat, orientation = (read_tiff if has_suffix(path, *TIFF) else _decoded)(path, as_labels)
        spacing = (1, 1)
        with suppress(InputError):  # Slicer takes the print resolution for the spacing, if it can open the file
            spacing = read_header(path).GetSpacing()[:2]
        grid = Grid(stack.shape[1:4], np.diag([*spacing, 1.0, 1])[:, [2, 1, 0, 3]])
        check_placed(path, grid)
    volumes = [Volume(array, grid) for array in stack]
    if orientation in _AS_SHOWN:
        volumes = [each.reoriented(*_AS_SHOWN[orientation]) for each in volumes]
    if orientation == 4 and has_suffix(path, *TIFF):  # the one orientation that Slicer obeys
        volumes = [Volume(each.array, grid) for each in volumes]
    return volumes, repeat


def _decoded(path: Path, as_labels: bool) -> tuple[np.ndarray, Repeat, int]:
    """As `read_tiff`, for the other formats."""
    try:
        with PIL.Image.open(path) as picture:
            check_size(path, picture.width * picture.height * len(picture.getbands()))
            orientation = picture.getexif().get(ExifTags.Base.Orientation, 1) if has_suffix(path, *JPEG) else 1
            shown = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
            if picture.format == "PNG" and picture.mode in ("RGB", "RGBA") and has_suffix(path, ".png"):
                array = sitk.GetArrayFromImage(read_file(path))  # Pillow would cut 16-bit colours to 8 bits
            elif picture.mode == "P" and as_labels and np.ptp(np.asarray(shown)[..., :3], axis=-1).any():
                array = np.asarray(picture)
            else:
                array = np.asarray(shown if picture.mode in ("1", "P", "CMYK") else picture)
    except PIL.Image.DecompressionBombError:
        limit = 2 * (PIL.Image.MAX_IMAGE_PIXELS or 0)
        raise InputError(f"{path} has more pixels than the limit of {limit:,}; crop or shrink it.") from None
    return array.reshape(1, 1, *array.shape[:2], -1), "", orientation


def _hardened(greys: np.ndarray) -> np.ndarray:
    """A paint program's brush fades at its edge. Each stroke keeps what reaches half of its peak, with that grey.

    Labels are left alone: there are few of them, or they are small numbers, or they fill areas beside each other.
    """
    if greys.dtype != np.uint8 or len(greys) > 1 or greys.max() < 2 * _RINGING or np.unique(greys).size <= _FEW_GREYS:
        return greys
    strokes, count = ndi.label(greys, TOUCHING)
    peaks = np.array([0, *ndi.maximum(greys, strokes, range(1, count + 1))], np.uint8)[strokes]
    level = ndi.minimum_filter(greys, (1, 3, 3)) == ndi.maximum_filter(greys, (1, 3, 3))
    if (level & (greys > 0) & (greys < peaks)).any() or (greys == peaks).all():
        return greys
    return np.where((greys > peaks // 2) & (peaks > _RINGING), peaks, 0)


def _white(greys: np.ndarray, path: Path) -> np.ndarray:
    """Compression leaves only black and white recognisable, and any grey would pass for one of them."""
    white, grey = greys > 127, (greys > _RINGING) & (greys < 255 - _RINGING)
    if grey.sum() >= np.count_nonzero(white & ~grey) / 4:  # also if nothing is white: labels 1 and 2 turn black
        raise InputError(f"{path} is not white on black, and JPEG blurs other labels; paint again, and save it as PNG.")
    return white.astype(np.uint8)


def _without_alpha(array: np.ndarray) -> np.ndarray:
    """Colour that is grey throughout becomes one value for each pixel."""
    colours = array[..., :-1] if array.shape[3] in (2, 4) else array
    return colours[..., 0] if array.shape[3] == 1 or (colours == colours[..., :1]).all() else colours
