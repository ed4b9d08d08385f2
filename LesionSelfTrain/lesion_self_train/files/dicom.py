"""Read DICOM series. Only voxels and their positions leave this module."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..image.grid import Grid
from ..image.volume import Volume
from ..paths.text import natural_order, same_name
from .dicom_frames import Frame, frames_of
from .itk import check_size, read_file

_FILE_META_BYTES = 256  # enough to reach the SOP class
_SAME_PLACE = 0.01  # mm
_UNEVEN = 0.2  # of the distance between slices

Series = list[Frame]


def is_dicom(path: Path) -> bool:
    """A folder, or a file with DICOM's mark: its name may be anything."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def read_dicom(source: Path, wanted: Sequence[str] = ()) -> list[sitk.Image]:
    """One image for each phase of a file, of a folder's only series, or of those wanted by number or description."""
    series = _series_in(source) if source.is_dir() else [frames_of(source)]
    if not wanted and len(series) > 1:
        raise InputError(f"{source} holds {len(series)} DICOM series, {_listed(series)}; choose with --series NUMBER.")
    chosen = [_chosen(series, name, source) for name in wanted] or series
    check_size(source, sum(prod(frame.shape) for frames in chosen for frame in frames))
    read = lru_cache(1)(lambda path: Volume.of(read_file(path)))  # a multi-frame file is decoded once
    return [_stacked(phase, read) for frames in chosen for phase in _phases(frames, source)]


def _series_in(folder: Path) -> list[Series]:
    series: dict[str, Series] = defaultdict(list)
    unread = []
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        try:
            frames = frames_of(path)
            series[frames[0].series_uid] += frames
        except InputError:
            unread.append(path)
    if not series:
        raise InputError(f"{folder} is a folder with no DICOM image in it; give an image file or a series' folder.")
    kinds = {frames[0].kind.encode() for frames in series.values()}
    for path in unread:  # exports also hold indexes, reports and viewers, but those are of another kind
        with path.open("rb") as file:
            if kinds.intersection(re.findall(rb"[\d.]+", file.read(_FILE_META_BYTES))):
                raise InputError(f"A DICOM image in {folder} is damaged or cut short; export or copy the series again.")
    return sorted(series.values(), key=lambda frames: natural_order(frames[0].number))


def _chosen(series: list[Series], name: str, source: Path) -> Series:
    matches = [each for each in series if same_name(each[0].number, name) or same_name(each[0].description, name)]
    if not matches:
        raise InputError(f"{source} holds no series {name!r}; choose from {_listed(series)}.")
    if len(matches) > 1:
        raise InputError(f"In {source}, {name!r} fits {_listed(matches)}; give a number or a folder that only one has.")
    return matches[0]


def _listed(series: list[Series]) -> str:
    return ", ".join(f"{frames[0].number} ({frames[0].description!r}, {len(frames)} images)" for frames in series)


def _phases(frames: Series, source: Path) -> list[Sequence[Frame]]:
    """A dynamic series passes each position once in every phase."""
    first = frames[0]
    if len(frames) > 1 and not all(frame.origin for frame in frames):
        raise InputError(f"The series in {source} holds separate views, not slices; give the file of one view.")
    if any(each.shape != first.shape or not np.allclose(each.direction, first.direction, atol=1e-3) for each in frames):
        raise InputError(f"The series in {source} mixes sizes or orientations; keep one stack of slices in the folder.")
    places: list[Series] = []
    for frame in sorted(frames, key=lambda frame: frame.height):
        if not places or frame.height - places[-1][0].height > _SAME_PLACE:
            places.append([])
        places[-1].append(frame)
    steps = np.diff([place[0].height for place in places])
    if len({len(place) for place in places}) > 1 or (steps.size and np.ptp(steps) > _UNEVEN * steps.min()):
        raise InputError(f"The series in {source} has missing, doubled or unevenly spaced slices; export it again.")
    return list(zip(*(sorted(place, key=lambda frame: (frame.time, frame.index)) for place in places), strict=True))


def _stacked(frames: Sequence[Frame], read: Callable[[Path], Volume]) -> sitk.Image:
    first, last = frames[0], frames[-1]
    volume = read(first.path)
    if first.origin is None or last.origin is None:
        return volume.to_image()
    array = np.empty((len(frames), *volume.array.shape[1:]), np.float32)  # each file has a scale of its own
    for plane, frame in zip(array, frames, strict=True):
        plane[:] = read(frame.path).array[frame.index]
    to_world = volume.grid.to_world.copy()
    to_world[:3, 1:3] *= first.pixel / volume.grid.spacing[1:]
    to_world[:3, 3] = first.origin
    if len(frames) > 1:  # with a tilted gantry, this step is not square to the slices
        to_world[:3, 0] = np.subtract(last.origin, first.origin) / (len(frames) - 1)
    return Volume(array, Grid(array.shape[:3], to_world)).to_image()
