"""Which of a case's images are the phases of a dynamic contrast-enhanced (DCE) scan, and how they become channels."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from ..errors import InputError
from ..paths.phase_names import named_phases
from .grid import dimensions
from .resample import values_on
from .volume import Image, Volume

type Repeat = Literal["", "time", "unknown", "diffusion", "echo", "contrast", "cine", "colour"]

MOST_PHASES = 5  # as channels; kinetics use them all

_SAMPLE = 100_000  # voxels
_CHANGING = 1e-3  # the share of the voxels whose signal shows when the contrast agent arrives
_STEADY = 0.03  # signals that differ by less than this share count as equal
_SECONDS = {"ms": 1e-3, "s": 1.0, "sec": 1.0, "min": 60.0}
# The names that Slicer's MultiVolume importer gives the DICOM tags which tell frames apart.
_REPEATS: dict[str, Repeat] = {
    "B-?value": "diffusion",
    "Echo": "echo",
    "Flip|Repetition|Inversion": "contrast",
    "Cardiac": "cine",
    "Time|Temporal": "time",
}


@dataclass(frozen=True)
class Acquisition:
    """What a file or a node says about one image."""

    source: int = 0  # shared by the images of one file or series
    repeat: Repeat = ""  # what differs between those images; empty if there is only one
    time: float | None = None  # in seconds
    calibrated: bool = True  # whether its spacing is in millimetres
    name: str = ""  # of its file, manifest column or node


@dataclass(frozen=True, eq=False)
class Phases:
    """A DCE scan in time order: the last phase before contrast, then every one after it."""

    images: Sequence[Volume]
    times: Sequence[float] | None = None  # seconds since the first, if they are known

    def __post_init__(self) -> None:
        if len(self.images) < 2:
            raise InputError("A DCE series needs two phases; give one before contrast and at least one after.")
        if any(image.array.ndim > 3 for image in self.images):
            raise InputError("A phase has several values for each voxel; give each phase as an image of its own.")
        if self.times is not None and (len(self.times) != len(self.images) or not _rising(self.times)):
            raise InputError(f"The times do not fit the phases; give {len(self.images)} rising numbers of seconds.")

    @classmethod
    def of(cls, images: Sequence[Image], acquisitions: Sequence[Acquisition], phases: Sequence[int]) -> Phases:
        """The images at the indices `phases`."""
        times = [time for index in phases if (time := acquisitions[index].time) is not None]
        known = len(times) == len(phases) and _rising(times)
        return cls([Volume.of(images[index]) for index in phases], [t - times[0] for t in times] if known else None)

    @property
    def leading(self) -> Volume:
        """The first phase after contrast, in which a lesion stands out most from the tissue around it."""
        return self.images[1]

    def subtraction(self) -> Volume:
        """The leading phase minus the one before contrast."""
        grid = self.leading.grid
        return Volume(np.nan_to_num(values_on(grid, self.leading) - values_on(grid, self.images[0])), grid)


def frame_acquisitions(labels: Sequence[str], unit: str, tag: str = "", source: int = 0) -> list[Acquisition]:
    """For the frames of a Slicer Sequence or MultiVolume, whose `tag` is its FrameIdentifyingDICOMTagName."""
    kinds = (kind for pattern, kind in _REPEATS.items() if re.search(pattern, tag, re.IGNORECASE))
    repeat: Repeat = next(kinds, "unknown")
    try:
        values = [float(label) for label in labels]
    except ValueError:
        values = []
    # Slicer counts frames 0, 1, 2 and calls that seconds.
    counted = all(second - first == 1 for first, second in pairwise(values)) and unit != "min"
    if counted or unit not in _SECONDS or repeat not in ("time", "unknown"):
        return [Acquisition(source, repeat) for _ in labels]
    return [Acquisition(source, repeat, value * _SECONDS[unit]) for value in values]


def find_phases(images: Sequence[Image], acquisitions: Sequence[Acquisition]) -> list[int]:
    """The indices of the phases in time order, from the last one before contrast. Empty if there is no DCE scan.

    They are the first series that repeats in time, or else separate images with names such as "pre" and "post1".
    """
    sources: dict[int, list[int]] = defaultdict(list)
    for index, acquisition in enumerate(acquisitions):
        if Volume.of(images[index]).array.ndim == 3:
            sources[acquisition.source].append(index)
    for indices in sources.values():
        if len(indices) > 1 and acquisitions[indices[0]].repeat in ("time", "unknown"):
            signals = _signals([Volume.of(images[index]) for index in indices])
            if not _fades(signals):
                return indices[_last_baseline(signals) :]
    separate = [indices[0] for indices in sources.values() if len(indices) == 1]
    return [separate[place] for place in named_phases([acquisitions[index].name for index in separate])]


def chosen_phases(phases: Sequence[int]) -> list[int]:
    """All of a few phases. Of many, the one before contrast and an even spread from the first after it to the last."""
    if len(phases) <= MOST_PHASES:
        return list(phases)
    return [phases[0], *(phases[round(place)] for place in np.linspace(1, len(phases) - 1, MOST_PHASES - 1))]


def channel_order(
    acquisitions: Sequence[Acquisition], phases: Sequence[int], chosen: Sequence[int] | None = None
) -> list[int]:
    """Which images become channels: all but a DCE scan's phases that are not `chosen`, in the order given.

    Only the lead changes. The first chosen phase after contrast takes it from any image before contrast.
    """
    chosen = chosen_phases(phases) if chosen is None else chosen
    scan = {acquisitions[index].source for index in phases}
    kept = [index for index, each in enumerate(acquisitions) if index in chosen or each.source not in scan]
    first = chosen[1] if chosen and (0 not in kept or chosen[0] == 0) else 0
    return [first, *(index for index in kept if index != first)]


def _rising(times: Sequence[float]) -> bool:
    return bool(np.isfinite(times).all()) and all(first < second for first, second in pairwise(times))


def _signals(images: Sequence[Volume]) -> np.ndarray:
    """A lattice of voxels, indexed (phase, voxel)."""
    first = images[0]
    step = max(1, int((first.array.size / _SAMPLE) ** (1 / dimensions(first.grid.shape))))
    arrays = (each.array if each.grid.shape == first.grid.shape else values_on(first.grid, each) for each in images)
    return np.nan_to_num(np.array([array[::step, ::step, ::step].ravel() for array in arrays], np.float32))


def _fades(signals: np.ndarray) -> bool:
    """Diffusion weighting and later echoes only lose signal, which tells them from DCE in a file that does not say."""
    first, *later = signals.mean(axis=1, dtype=np.float64)
    return bool(max(later) < first + _STEADY * abs(first) and min(later) < first - _STEADY * abs(first))


def _last_baseline(signals: np.ndarray) -> int:
    """A scan may start with several phases before contrast. In those, even the voxels that change most are steady."""
    ranges = np.ptp(signals, axis=0)
    curve = signals[:, ranges >= np.quantile(ranges, 1 - _CHANGING)].mean(axis=1, dtype=np.float64)
    rise = curve[1:] - curve[0]
    return int(np.argmax(rise > _STEADY * rise.max())) if rise.max() > abs(curve[0]) / 2 else 0
