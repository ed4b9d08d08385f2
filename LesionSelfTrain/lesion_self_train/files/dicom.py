"""Read a folder of DICOM files. Only voxels and their positions leave this module."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from .itk import check_size, header_text, read_file, read_header, reading
from .text import folded, natural_order

_IDENTITY = ("0008|0016", "0020|000e", "0020|0011", "0008|103e")  # SOP class; series UID, number and description
_TIME_ORDER = ("0020|0100", "0008|0022", "0008|0032", "0018|1060", "0020|0013")  # phase, date, time, trigger, instance
_FILE_META_BYTES = 256  # enough to reach the SOP class
_SAME_PLACE = 0.01  # mm
_UNEVEN = 0.2  # of the distance between slices


@dataclass(frozen=True)
class _Slice:
    """What a file's header says."""

    path: Path
    kind: str  # the UID of its SOP class
    series_uid: str
    number: str
    description: str
    size: tuple[int, ...]
    components: int
    origin: tuple[float, ...]
    direction: tuple[float, ...]
    time: list[list[str | int]]

    @classmethod
    def of(cls, path: Path) -> "_Slice":
        header = read_header(path, "GDCMImageIO")
        kind, uid, number, description = (header_text(header, tag) for tag in _IDENTITY)
        time = [natural_order(header_text(header, tag).partition(".")[0]) for tag in _TIME_ORDER]
        extent = header.GetSize(), header.GetNumberOfComponents()
        geometry = header.GetOrigin(), header.GetDirection()
        return cls(path, kind, uid, number, description, *extent, *geometry, time)

    @property
    def height(self) -> float:
        return float(np.dot(self.origin, self.direction[2::3]))


def read_dicom(folder: Path, wanted: Sequence[str] = ()) -> list[sitk.Image]:
    """One image for each phase of the folder's only series, or of those wanted by number or description."""
    series = _series_in(folder)
    chosen = [_chosen(series, name, folder) for name in wanted] or series
    if not wanted and len(series) > 1:
        raise InputError(f"{folder} holds {len(series)} DICOM series, {_listed(series)}; choose with --series NUMBER.")
    check_size(folder, sum(int(np.prod(each.size)) * each.components for slices in chosen for each in slices))
    return [_stacked(phase, folder) for slices in chosen for phase in _phases(slices, folder)]


def _series_in(folder: Path) -> list[list[_Slice]]:
    series, unread = defaultdict(list), []
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        try:
            found = _Slice.of(path)
            series[found.series_uid].append(found)
        except InputError:
            unread.append(path)
    if not series:
        raise InputError(f"{folder} is a folder with no DICOM image in it; give an image file or a series' folder.")
    kinds = {slices[0].kind.encode() for slices in series.values()}
    for path in unread:  # exports also hold indexes, reports and viewers, but those are of another kind
        with path.open("rb") as file:
            if kinds.intersection(re.findall(rb"[\d.]+", file.read(_FILE_META_BYTES))):
                raise InputError(f"A DICOM image in {folder} is damaged or cut short; export or copy the series again.")
    return sorted(series.values(), key=lambda slices: natural_order(slices[0].number))


def _chosen(series: list[list[_Slice]], name: str, folder: Path) -> list[_Slice]:
    matches = [slices for slices in series if folded(name) in map(folded, (slices[0].number, slices[0].description))]
    if not matches:
        raise InputError(f"{folder} holds no series {name!r}; choose from {_listed(series)}.")
    if len(matches) > 1:
        raise InputError(f"In {folder}, {name!r} fits {_listed(matches)}; give a number or a folder that only one has.")
    return matches[0]


def _listed(series: list[list[_Slice]]) -> str:
    return ", ".join(f"{slices[0].number} ({slices[0].description!r}, {len(slices)} files)" for slices in series)


def _phases(slices: list[_Slice], folder: Path) -> list[Sequence[_Slice]]:
    """A dynamic series passes each position once in every phase."""
    first = slices[0]
    if any(each.size != first.size or not np.allclose(each.direction, first.direction, atol=1e-3) for each in slices):
        raise InputError(f"The series in {folder} mixes sizes or orientations; keep one stack of slices in the folder.")
    places: list[list[_Slice]] = []
    for each in sorted(slices, key=lambda each: each.height):
        if not places or each.height - places[-1][0].height > _SAME_PLACE:
            places.append([])
        places[-1].append(each)
    steps = np.diff([place[0].height for place in places])
    if len({len(place) for place in places}) > 1 or (steps.size and np.ptp(steps) > _UNEVEN * steps.min()):
        raise InputError(f"The series in {folder} has missing, damaged or unevenly spaced slices; export it again.")
    return list(zip(*(sorted(place, key=lambda each: each.time) for place in places), strict=True))


def _stacked(slices: Sequence[_Slice], folder: Path) -> sitk.Image:
    if len(slices) == 1:
        return read_file(slices[0].path)
    reader = sitk.ImageSeriesReader()
    reader.SetImageIO("GDCMImageIO")
    reader.ForceOrthogonalDirectionOff()  # a tilted gantry shears the stack
    if slices[0].components == 1:
        reader.SetOutputPixelType(sitk.sitkFloat32)  # each slice may have a scale of its own
    with reading(folder):
        reader.SetFileNames([str(each.path) for each in slices])
        image: sitk.Image = reader.Execute()
    return image
