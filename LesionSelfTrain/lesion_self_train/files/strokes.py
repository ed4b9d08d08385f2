"""Read strokes, and number them as the engine does."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..image.labels import BACKGROUND, LESION
from ..image.segments import is_outline
from ..image.volume import Volume
from ..paths.text import same_name
from .labels import read_labels
from .segments import BACKGROUND_NAME, LESION_NAME, Segment, check_count

MOST_CLASSES = 16


@dataclass(frozen=True)
class Strokes:
    """Labels for `segment`, and the names of the further tissue classes among them."""

    labels: sitk.Image
    tissues: dict[int, str]


def read_strokes(
    path: Path | str, like: sitk.Image | None = None, lesion: Sequence[str] = (), background: Sequence[str] = ()
) -> Strokes:
    """Read a segmentation or a label image; a picture or an RTSTRUCT is laid over `like`.

    `lesion` and `background` give the names or label values of those strokes, where they are not "Lesion" and
    "Background", or 1 and 2. Every other segment is a further tissue class, unless it outlines a lesion
    or its organ.
    """
    path = Path(path)
    file = read_labels(path, like)
    named, grid = file.segments, file.grid
    segments = named or file.numbered(path, MOST_CLASSES)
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
    if named and others:
        seeds = Volume(np.any([each.mask for each in lesions], axis=0), grid)
        others = [other for other in others if not is_outline(Volume(other.mask, grid), seeds)]
    if not lesion and any(segment.is_lesion for segment in others):
        raise InputError(f"{path} holds {_listed(segments)}; say with --lesion which are strokes and not outlines.")
    tissues = _numbered([segment for segment in others if not segment.is_lesion], bool(named))
    check_count(len(tissues) + 2, MOST_CLASSES, path)
    labels = np.zeros(grid.shape, np.uint8)
    for label, chosen in (*((n, [each]) for n, each in tissues.items()), (BACKGROUND, backgrounds), (LESION, lesions)):
        for segment in chosen:
            labels[segment.mask] = label
    names = {label: segment.name if named else f"Tissue {segment.name}" for label, segment in tissues.items()}
    return Strokes(Volume(labels, grid).to_image(file.dimension), names)


def _called(segments: list[Segment], name: str) -> list[Segment]:
    return [segment for segment in segments if same_name(segment.name, name)]


def _chosen(segments: list[Segment], names: Sequence[str], path: Path) -> list[Segment]:
    for name in names:
        if not _called(segments, name):
            raise InputError(f"{path} holds no strokes called {name!r}; choose from {_listed(segments)}.")
    return [segment for name in names for segment in _called(segments, name)]


def _listed(segments: list[Segment]) -> str:
    return ", ".join(repr(segment.name) for segment in segments) or "a file in which something is painted"


def _numbered(tissues: list[Segment], named: bool) -> dict[int, Segment]:
    """Count on from the background, unless a label image's own values can be kept."""
    if not named and all(BACKGROUND < segment.value < 256 for segment in tissues):
        return {segment.value: segment for segment in tissues}
    return dict(zip(count(BACKGROUND + 1), tissues))
