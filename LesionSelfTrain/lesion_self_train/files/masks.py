"""Read a box, a reference outline or a result as a mask."""

from itertools import count
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..image.volume import Volume
from ..paths.formats import MARKUPS, has_suffix
from .labels import read_labels
from .markups import read_box

MOST_LABELS = 1000


def read_mask(path: Path | str, like: sitk.Image | None = None) -> sitk.Image:
    """1 in a .mrk.json box, in a segmentation's lesions, or wherever an image is not 0.

    The mask keeps its own grid, except that a picture or an RTSTRUCT is laid over `like`.
    """
    path = Path(path)
    if has_suffix(path, MARKUPS):
        return read_box(path, like)
    labels = read_labels(path, like)
    mask = np.zeros(labels.grid.shape, bool)
    for segment in labels.lesions:
        mask |= segment.mask
    if labels.values and not labels.segments:
        mask = np.abs(labels.values.array) > 0  # unlike != 0, this leaves NaN out
    return Volume(mask, labels.grid).to_image(labels.dimension)


def read_lesions(path: Path | str, like: sitk.Image | None = None) -> dict[str, Volume]:
    """The same voxels as one trimmed mask for each segment, or for each value of a label image."""
    path = Path(path)
    if has_suffix(path, MARKUPS):
        return {"1": Volume.of(read_box(path, like))}
    labels = read_labels(path, like)
    lesions: dict[str, Volume] = {}
    for segment in labels.lesions or ([] if labels.segments else labels.numbered(path, MOST_LABELS)):
        names = (f"{segment.name} ({number})" if number > 1 else segment.name for number in count(1))
        if mask := Volume(segment.mask, labels.grid).trimmed():
            lesions[next(name for name in names if name not in lesions)] = Volume(mask.array.copy(), mask.grid)
    return lesions
