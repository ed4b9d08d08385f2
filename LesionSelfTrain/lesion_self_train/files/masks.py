"""Read a box, a reference outline or a result as a mask."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..image.volume import Volume
from ..paths.formats import MARKUPS, has_suffix
from ..paths.text import folded
from .markups import read_box
from .segments import BACKGROUND_NAME, named_segments, read_labels


def read_mask(path: Path | str, like: sitk.Image | None = None) -> sitk.Image:
    """1 in a .mrk.json box, in a segmentation's lesions, or wherever an image is not 0.

    A segmentation's lesions are the segments whose names start with "Lesion", or else all but "Background".
    The mask keeps its own grid, except that a picture is laid over `like`.
    """
    path = Path(path)
    if has_suffix(path, MARKUPS):
        return read_box(path, like)
    image = read_labels(path, like)
    volume = Volume.of(image)
    if segments := named_segments(image, path):
        lesions = [segment for segment in segments if segment.is_lesion]
        mask = np.zeros(volume.grid.shape, bool)
        for segment in lesions or segments:
            if folded(segment.name) != folded(BACKGROUND_NAME):
                mask |= segment.mask
    else:
        mask = np.abs(volume.array) > 0  # unlike != 0, this leaves NaN out
    return Volume(mask, volume.grid).to_image(image.GetDimension())
