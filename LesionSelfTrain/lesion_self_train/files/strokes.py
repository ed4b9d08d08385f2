"""Read strokes, and number them as the engine does."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

from ..errors import InputError
from ..image.grid import Grid, bounding_box, widened
from ..image.labels import BACKGROUND, LESION
from ..image.volume import Mask, Volume
from ..paths.text import same_name
from .segments import BACKGROUND_NAME, LESION_NAME, Segment, named_segments, read_labels

MOST_CLASSES = 16


@dataclass(frozen=True)
class Strokes:
    """Labels for `segment`, and the names of the further tissue classes among them."""

    labels: sitk.Image
    tissues: dict[int, str]


def read_strokes(
    path: Path | str, like: sitk.Image | None = None, lesion: Sequence[str] = (), background: Sequence[str] = ()
) -> Strokes:
    """Read a .seg.nrrd or a label image; a picture is laid over `like`.

    `lesion` and `background` give the names or label values of those strokes, where they are not "Lesion" and
    "Background", or 1 and 2. Every other segment is a further tissue class, unless it outlines a lesion
    or its organ.
    """
    path = Path(path)
    image = read_labels(path, like)
    volume = Volume.of(image)
    named = named_segments(image, path)
    segments = named or _numbered_segments(volume, path)
    usual = (LESION_NAME, BACKGROUND_NAME) if named else (str(LESION), str(BACKGROUND))
    backgrounds = _chosen(segments, background, path) or _called(segments, usual[1])
    lesions = _chosen(segments, lesion, path) or _called(segments, usual[0])
    backgrounds = [segment for segment in backgrounds if not (lesion and segment in lesions)]
    lesions = [segment for segment in lesions if segment not in backgrounds]
    others = [segment for segment in segments if segment not in lesions + backgrounds and segment.mask.any()]
    if others and not lesions:
        if len(others) > 1 or (backgrounds and not background):
            raise InputError(f"{path} holds {_listed(segments)} but no {usual[0]!r}; name the lesion's with --lesion.")
        lesions, others = others, []
    if named:
        others = [other for other in others if not any(_holds(other.mask, each.mask, volume.grid) for each in lesions)]
    if not lesion and any(segment.is_lesion for segment in others):
        raise InputError(f"{path} holds {_listed(segments)}; say with --lesion which are strokes and not outlines.")
    tissues = _numbered([segment for segment in others if not segment.is_lesion], bool(named))
    _check_count(len(tissues) + 2, path)
    labels = np.zeros(volume.grid.shape, np.uint8)
    for label, chosen in (*((n, [each]) for n, each in tissues.items()), (BACKGROUND, backgrounds), (LESION, lesions)):
        for segment in chosen:
            labels[segment.mask] = label
    names = {label: segment.name if named else f"Tissue {segment.name}" for label, segment in tissues.items()}
    return Strokes(Volume(labels, volume.grid).to_image(image.GetDimension()), names)


def _numbered_segments(volume: Volume, path: Path) -> list[Segment]:
    values = np.unique(volume.array[np.abs(volume.array) > 0])
    if np.iscomplexobj(values) or not (np.isfinite(values) & (values == np.round(values))).all():
        raise InputError(f"{path} is not a label image, as it holds fractions; give the strokes, in whole numbers.")
    _check_count(len(values), path)
    return [Segment(str(int(value)), volume.array, int(value)) for value in values]


def _check_count(classes: int, path: Path) -> None:
    if classes > MOST_CLASSES:
        raise InputError(f"{path} holds {classes} labels and the limit is {MOST_CLASSES}; give the strokes alone.")


def _called(segments: list[Segment], name: str) -> list[Segment]:
    return [segment for segment in segments if same_name(segment.name, name)]


def _chosen(segments: list[Segment], names: Sequence[str], path: Path) -> list[Segment]:
    for name in names:
        if not _called(segments, name):
            raise InputError(f"{path} holds no strokes called {name!r}; choose from {_listed(segments)}.")
    return [segment for name in names for segment in _called(segments, name)]


def _listed(segments: list[Segment]) -> str:
    return ", ".join(repr(segment.name) for segment in segments) or "a file in which something is painted"


def _holds(segment: Mask, strokes: Mask, grid: Grid) -> bool:
    """An earlier result or an organ, saved beside the strokes. As another class it would take the lesion's place."""
    box = bounding_box(strokes)
    if box is None:
        return False
    if segment[strokes].mean() > 0.5:
        return True
    # Painting cuts the strokes out of a segment in their layer. Unlike another stroke, that segment is solid.
    box = widened(box, 1, grid)
    beside = segment[box][ndi.binary_dilation(strokes[box]) & ~strokes[box]]
    return bool(2 * beside.sum() > beside.size and ndi.binary_erosion(segment, iterations=2).any())


def _numbered(tissues: list[Segment], named: bool) -> dict[int, Segment]:
    """Count on from the background, unless a label image's own values can be kept."""
    if not named and all(BACKGROUND < segment.value < 256 for segment in tissues):
        return {segment.value: segment for segment in tissues}
    return dict(zip(count(BACKGROUND + 1), tissues))
