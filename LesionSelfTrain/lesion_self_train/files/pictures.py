"""PNG, JPEG and TIFF. SimpleITK places them as Slicer does; Pillow reads what SimpleITK gets wrong."""

from pathlib import Path

import numpy as np
import PIL.Image
import SimpleITK as sitk
from PIL import ExifTags, ImageSequence

from ..errors import InputError
from ..image.volume import Volume
from ..paths.formats import JPEG, has_suffix
from .itk import check_size, read_file, reading

_RINGING = 48  # how far JPEG moves most pixels beside an edge between black and white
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


def read_picture(path: Path) -> sitk.Image:
    """Grey or RGB, without alpha."""
    volume, dimension = _pixels(path, as_labels=False)
    return Volume(_without_alpha(volume.array), volume.grid).to_image(dimension)


def read_label_picture(path: Path, like: sitk.Image | None) -> sitk.Image:
    """Grey values or palette numbers, laid over `like`. What is transparent is not marked."""
    volume, dimension = _pixels(path, as_labels=True)
    labels = _without_alpha(volume.array)
    if volume.array.shape[3:] in ((2,), (4,)):
        labels = _without_alpha(volume.array * (volume.array[..., -1:] > 0))
    if labels.ndim == 4:
        raise InputError(f"{path} is in colour, so it holds no labels; save it in grey or with a palette.")
    if has_suffix(path, *JPEG):
        labels = _white(labels, path)
    return laid_over(Volume(labels, volume.grid).to_image(dimension), like, path)


def laid_over(picture: sitk.Image, like: sitk.Image | None, path: Path) -> sitk.Image:
    """A picture belongs to another image pixel for pixel, whatever print resolution either states."""
    if like is None:
        return picture
    volume, grid = Volume.of(picture), Volume.of(like).grid
    if [size for size in volume.grid.shape if size > 1] != [size for size in grid.shape if size > 1]:
        sizes = [" x ".join(map(str, image.GetSize())) for image in (picture, like)]
        raise InputError(f"{path} has {sizes[0]} pixels and the image has {sizes[1]}; save it at the image's size.")
    return Volume(volume.array.reshape(grid.shape + volume.array.shape[3:]), grid).to_image(like.GetDimension())


def _pixels(path: Path, as_labels: bool) -> tuple[Volume, int]:
    with reading(path):
        try:
            with PIL.Image.open(path) as picture:
                orientation = picture.getexif().get(ExifTags.Base.Orientation, 1)
                image = _decoded(picture, path, as_labels)
        except PIL.Image.DecompressionBombError:
            limit = 2 * (PIL.Image.MAX_IMAGE_PIXELS or 0)
            raise InputError(f"{path} has more pixels than the limit of {limit:,}; crop or shrink it.") from None
        except PIL.UnidentifiedImageError:  # Pillow lacks some of TIFF's pixel types
            image, orientation = read_file(path), 1
    volume = Volume.of(image)
    if orientation in _AS_SHOWN and has_suffix(path, *JPEG):
        volume = volume.reoriented(*_AS_SHOWN[orientation])
    return volume, image.GetDimension()


def _decoded(picture: PIL.Image.Image, path: Path, as_labels: bool) -> sitk.Image:
    check_size(path, picture.width * picture.height * len(picture.getbands()) * getattr(picture, "n_frames", 1))
    # Decoding raises for a truncated JPEG or TIFF, which SimpleITK would fill in.
    mode, pages = picture.mode, [np.asarray(page) for page in ImageSequence.Iterator(picture)]
    if mode == "LA":  # grey with alpha, which SimpleITK refuses or garbles
        return sitk.GetImageFromArray(np.stack(pages) if len(pages) > 1 else pages[0], isVector=True)
    image = read_file(path)
    if as_labels and mode == "P" and _without_alpha(Volume.of(image).array).ndim == 4:
        return Volume(np.stack(pages), Volume.of(image).grid).to_image(image.GetDimension())
    return image


def _white(greys: np.ndarray, path: Path) -> np.ndarray:
    """Compression leaves only black and white recognisable, and any grey would pass for one of them."""
    white, grey = greys > 127, (greys > _RINGING) & (greys < 255 - _RINGING)
    if grey.sum() >= np.count_nonzero(white & ~grey) / 4:  # also if nothing is white: labels 1 and 2 turn black
        raise InputError(f"{path} is not white on black, and JPEG blurs other labels; paint again, and save it as PNG.")
    return white.astype(np.uint8)


def _without_alpha(array: np.ndarray) -> np.ndarray:
    """Colour that is grey throughout becomes one value for each pixel."""
    if array.ndim == 3:
        return array
    colours = array[..., :-1] if array.shape[3] in (2, 4) else array
    return colours[..., 0] if (colours == colours[..., :1]).all() else colours
