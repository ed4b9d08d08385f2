"""Named segments, and how the header of a Slicer segmentation (.seg.nrrd) lists them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..image.grid import Grid, bounding_box
from ..image.labels import LESION
from ..image.volume import Labels, Mask, Volume
from ..paths.text import folded
from .itk import header_text

LESION_NAME, BACKGROUND_NAME = "Lesion", "Background"
MASS = "4147007"  # SNOMED's code, which marks a result whatever it is called

_LESION_COLOUR = (0.4, 0.85, 0.45)
_TISSUE_COLOURS = ((0.34, 0.71, 0.91), (0.94, 0.89, 0.26), (0.8, 0.47, 0.65), (0.9, 0.62, 0))
_LESION_TERMINOLOGY = (
    "TerminologyEntry:Segmentation category and type - 3D Slicer General Anatomy list"
    f"~SCT^49755003^Morphologically Altered Structure~SCT^{MASS}^Mass~^^"
    "~Anatomic codes - DICOM master list~^^~^^|"
)


@dataclass(frozen=True, eq=False)
class Segment:
    """The voxels of a layer that have one value."""

    name: str
    layer: np.ndarray
    value: int
    is_mass: bool = False

    @property
    def mask(self) -> Mask:
        return np.asarray(self.layer == self.value)

    @property
    def is_lesion(self) -> bool:
        """Results are called "Lesion", "Lesion 1" and so on."""
        return folded(self.name).startswith(folded(LESION_NAME))


@dataclass(frozen=True, eq=False)
class Segmentation:
    """What a file marks: named segments, or else the `values` of a plain label image."""

    grid: Grid
    segments: list[Segment] = field(default_factory=list)
    values: Volume | None = None  # it also keeps the memory that the segments look at
    dimension: int = 3

    @property
    def lesions(self) -> list[Segment]:
        """Masses and those called "Lesion ...", or else all but "Background". Beside a mass, "Lesion" is strokes."""
        strokes = folded(LESION_NAME) if any(each.is_mass for each in self.segments) else None
        marked = [each for each in self.segments if each.is_mass or (each.is_lesion and folded(each.name) != strokes)]
        return marked or [each for each in self.segments if folded(each.name) != folded(BACKGROUND_NAME)]

    def numbered(self, path: Path, most: int) -> list[Segment]:
        """A label image's segments, whose values serve as their names."""
        array = self.values.array if self.values else np.zeros(0)
        values = np.unique(array[np.abs(array) > 0])
        if np.iscomplexobj(values) or not (np.isfinite(values) & (values == np.round(values))).all():
            raise InputError(f"{path} is not a label image, as it holds fractions; give labels, in whole numbers.")
        check_count(len(values), most, path)
        return [Segment(str(int(value)), array, int(value)) for value in values]

    def add(self, name: str, mask: Mask, is_mass: bool = False) -> None:
        """Segments that do not overlap share a layer, as in Slicer, so that a hundred of them fit into memory."""
        layers = {id(each.layer): each.layer for each in self.segments}.values()
        layer = next((layer for layer in layers if not layer[mask].any()), np.zeros(mask.shape, np.uint16))
        layer[mask] = value = len(self.segments) + 1
        self.segments.append(Segment(name, layer, value, is_mass))


def check_count(labels: int, most: int, path: Path) -> None:
    if labels > most:
        raise InputError(
            f"{path} holds {labels} labels and the limit is {most}; give the strokes alone, or the outlines."
        )


def colour_of(label: int, position: int) -> tuple[float, ...]:
    return _LESION_COLOUR if label == LESION else _TISSUE_COLOURS[(position - 1) % len(_TISSUE_COLOURS)]


def named_segments(image: sitk.Image, path: Path) -> list[Segment]:
    """The segments that the header lists: none for a plain label image."""
    array = Volume.of(image).array
    layers = np.moveaxis(array, 3, 0) if array.ndim == 4 else array[np.newaxis]
    segments = []
    for number in takewhile(lambda number: _is_segmentation(image, number), count()):
        # Before Slicer 4.11 each segment had a layer to itself, and the header did not say so.
        layer = header_text(image, f"Segment{number}_Layer", str(number))
        value = header_text(image, f"Segment{number}_LabelValue", "1")
        if not (layer.isdecimal() and value.isdecimal() and int(layer) < len(layers)):
            raise InputError(f"The list of segments in {path} does not fit its voxels; save it again in Slicer.")
        name, tags = (header_text(image, f"Segment{number}_{key}") for key in ("Name", "Tags"))
        segments.append(Segment(name, layers[int(layer)], int(value), f"SCT^{MASS}^" in tags))
    return segments


def as_segmentation(labels: Volume, names: Mapping[int, str], lesions: Collection[int] = (LESION,)) -> sitk.Image:
    """An image of the named labels, whose header makes it a segmentation when it is written as NRRD."""
    kept: Labels = labels.array * np.isin(labels.array, list(names))
    image = Volume(kept, labels.grid).to_image()
    image.SetMetaData("Segmentation_MasterRepresentation", "Binary labelmap")
    image.SetMetaData("Segmentation_ContainedRepresentationNames", "Binary labelmap|")
    image.SetMetaData("Segmentation_ReferenceImageExtentOffset", "0 0 0")
    for number, (label, name) in enumerate(names.items()):
        box = bounding_box(kept == label) or (slice(0, 0),) * 3
        fields = {
            "ID": f"Segment_{label}",
            "Name": re.sub(r"\s", " ", name),
            "NameAutoGenerated": 0,
            "Color": " ".join(map(str, colour_of(LESION if label in lesions else label, number))),
            "ColorAutoGenerated": 0,
            "Layer": 0,
            "LabelValue": label,
            "Extent": " ".join(f"{span.start} {span.stop - 1}" for span in reversed(box)),
            "Tags": _LESION_TERMINOLOGY if label in lesions else "|",
        }
        for key, value in fields.items():
            image.SetMetaData(f"Segment{number}_{key}", str(value))
    return image


def _is_segmentation(image: sitk.Image, number: int) -> bool:
    return bool(image.HasMetaDataKey(f"Segment{number}_ID") or image.HasMetaDataKey(f"Segment{number}_Name"))
