"""Find the series in a DICOM folder, and read the chosen ones."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...image.volume import Volume
from ...paths.text import natural_order, same_name
from ..checks import check_size, reading
from ..scan import Scan
from . import UNPLACED, is_dicom
from .frames import Frame, frames_of, kind_of, read_dataset
from .pixels import real_values, stored_values
from .repeats import acquisitions_of, clock, moment, volumes_of
from .runs import protocol
from .stack import by_position, image_grid, main_stack, resliced


@dataclass(frozen=True, eq=False)
class Series:
    """One series, or a run of series that are the phases of one dynamic scan."""

    number: str
    description: str
    frames: list[Frame]
    parts: Sequence["Series"] = ()

    def __str__(self) -> str:
        count = f"{len(self.parts)} series of one dynamic scan" if self.parts else f"{len(self.frames)} images"
        return f"{self.number} ({self.description!r}, {count})"


def read_dicom(source: Path, wanted: Sequence[str] = (), as_labels: bool = False) -> Scan:
    """Each phase of a file, of a folder's only series, or of those wanted by number or description."""
    with reading(source):
        found = _runs(_series_in(source))
        if not wanted and len(found) > 1:
            raise InputError(
                f"{source} holds {len(found)} DICOM series, {_listed(found)}; choose with --series NUMBER."
            )
        chosen = [_chosen(found, name, source) for name in wanted] or found
        check_size(source, sum(prod(frame.shape) for series in chosen for frame in series.frames))
        return Scan.joined(_read(series.frames, source, as_labels) for series in chosen)


def files_in(source: Path) -> list[Path]:
    """Exports also hold viewers and notes."""
    return (
        [path for path in sorted(source.rglob("*")) if path.is_file() and is_dicom(path)]
        if source.is_dir()
        else [source]
    )


def _series_in(source: Path) -> list[Series]:
    grouped: dict[str, list[Frame]] = defaultdict(list)
    others = set()
    for path in files_in(source):
        with reading(path):
            frames = frames_of(path, dataset := read_dataset(path))
        if frames and not frames[0].is_segmentation:
            grouped[frames[0].text("SeriesInstanceUID", "SeriesNumber")] += frames
        else:
            others.add(kind_of(dataset))
    if not grouped:
        content = f"DICOM {' and '.join(sorted(others))} but " if others else ""
        raise InputError(f"{source} holds {content}no DICOM image; give an image file or a series' folder.")
    series = [
        Series(f[0].text("SeriesNumber"), f[0].text("SeriesDescription"), main_stack(f)) for f in grouped.values()
    ]
    return sorted(series, key=lambda each: natural_order(each.number))


def _runs(series: list[Series]) -> list[Series]:
    """The series of a run share a protocol, and start at different times."""
    alike: dict[Hashable, list[Series]] = defaultdict(list)
    for each in series:
        alike[protocol(each.frames) if len(series) > 1 else None].append(each)
    found = []
    for run in alike.values():
        if len(run) > 1 and len({min(map(clock, each.frames)) for each in run} - {0}) == len(run):
            frames = [frame for each in run for frame in each.frames]
            found.append(Series(f"{run[0].number}-{run[-1].number}", run[0].description, frames, run))
        else:
            found += run
    return sorted(found, key=lambda each: natural_order(each.number))


def _chosen(found: list[Series], name: str, source: Path) -> Series:
    """A run goes by its numbers, such as 5-10, or by a description that several of its series share."""
    matches = []
    for each in found:
        parts = each.parts or [each]
        named = [part for part in parts if same_name(part.number, name) or same_name(part.description, name)]
        matches += [each] if len(named) > 1 or same_name(each.number, name) else named
    if not matches:
        raise InputError(f"{source} holds no series {name!r}; choose from {_listed(found)}.")
    if len(matches) > 1:
        raise InputError(f"In {source}, {name!r} fits {_listed(matches)}; give a number or a folder that only one has.")
    return matches[0]


def _listed(series: list[Series]) -> str:
    return ", ".join(map(str, series))


def _read(frames: list[Frame], source: Path, as_labels: bool) -> Scan:
    volumes = volumes_of(by_position(frames, source), source)
    grid, indices = image_grid(volumes[0], source)
    arrays = _decoded(volumes)
    kept = [number for number in range(len(volumes)) if not _is_copy(number, volumes, arrays)]
    images = []
    for number in kept:
        array, arrays[number] = arrays[number], np.zeros(0)  # the image will hold a copy
        if not np.array_equal(indices, range(grid.shape[0])):
            array = resliced(array, indices, grid.shape[0], nearest=as_labels)
        images.append(Volume(array[..., 0] if array.shape[3] == 1 else array, grid).to_image())
        if frames[0].origin is None:
            images[-1].SetMetaData(UNPLACED, "1")
    volumes = [volumes[number] for number in kept]
    return Scan(images, acquisitions_of(volumes), volumes)


def _is_copy(number: int, volumes: list[Sequence[Frame]], arrays: list[np.ndarray]) -> bool:
    """Of an earlier volume, in other files and under new UIDs: it has the same time and voxels."""
    first = volumes[number][0]
    return any(
        other[0].path != first.path and moment(other[0]) == moment(first) and np.array_equal(array, arrays[number])
        for other, array in zip(volumes[:number], arrays, strict=False)
    )


def _decoded(volumes: list[Sequence[Frame]]) -> list[np.ndarray]:
    """Each file is decoded once, whichever volumes its frames belong to."""
    files = defaultdict(list)
    for number, slices in enumerate(volumes):
        for index, frame in enumerate(slices):
            files[frame.path].append((number, index, frame))
    arrays: list[np.ndarray] = []
    for path, uses in files.items():
        with reading(path):
            stored = stored_values(uses[0][2])
            for number, index, frame in uses:
                values = real_values(stored[frame.index], frame)
                arrays = arrays or [np.empty((len(slices), *values.shape), values.dtype) for slices in volumes]
                arrays[number][index] = values
    return arrays
