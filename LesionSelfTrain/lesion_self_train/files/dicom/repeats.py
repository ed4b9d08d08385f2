"""Why a series passes each position several times, and in which order."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...image.phases import Acquisition, Repeat
from .frames import Frame

_B_VALUE = ("DiffusionBValue", 0x0019100C, 0x00431039, 0x20011003)  # the standard's, Siemens', GE's and Philips'
_ECHO = ("EffectiveEchoTime", "EchoTime")
_CONTRASTS = (0x0043102F, "FlipAngle", "InversionTime", "KVP")  # the first is GE's magnitude or phase
_SECONDARY = {"F", "FAT", "IP", "IN_PHASE", "OP", "OUT_PHASE", "OPP_PHASE", "P", "PHASE", "R", "REAL", "I", "IMAGINARY"}
_STEADY = 0.05  # a setting may wander by this share within one contrast


def volumes_of(places: list[list[Frame]], source: Path) -> list[Sequence[Frame]]:
    """Each volume's slices. They are sorted by contrast, with water and magnitude first, and then by time."""
    places = [_without_copies(place) for place in places]
    if len({len(place) for place in places}) > 1:
        raise InputError(f"The series in {source} has missing or doubled slices; export or copy it again.")
    return list(zip(*map(_in_order, places), strict=True))


def acquisitions_of(volumes: list[Sequence[Frame]]) -> list[Acquisition]:
    firsts, calibrated = [volume[0] for volume in volumes], bool(volumes[0][0].pixel)
    contrasts = _contrasts(firsts)
    groups = [len(list(group)) for _, group in groupby(contrasts)]
    if (repeat := _repeat(firsts, contrasts)) != "time":
        groups = [len(volumes)]
    acquisitions = []
    for number, (start, stop) in enumerate(pairwise(np.cumsum([0, *groups]))):  # a dynamic Dixon scan has several
        times = _times(volumes[start:stop])
        kind = repeat if stop - start > 1 else ""
        acquisitions += [Acquisition(number, kind, time, calibrated) for time in times]
    return acquisitions


def moment(frame: Frame) -> tuple[float, ...]:
    """The tags that say when a slice was taken, the surest first."""
    position = frame.number("TemporalPositionIndex", "TemporalPositionIdentifier")
    return position, clock(frame), frame.number("TriggerTime", "FrameReferenceTime") / 1000


def clock(frame: Frame) -> float:
    """In seconds, or 0 if unknown."""
    stamp = frame.text("FrameAcquisitionDateTime", "FrameReferenceDateTime")
    if not stamp and (time := frame.text("AcquisitionTime")):
        return _seconds(frame.text("AcquisitionDate"), time)
    stamp = re.sub(r"[+-]\d{4}$", "", stamp or frame.text("AcquisitionDateTime"))
    return _seconds(stamp[:8], stamp[8:])


def _seconds(day: str, time: str) -> float:
    """Times should be HHMMSS.F, and may end after any pair. Some were saved as numbers, such as 1.8e+05."""
    time = time.replace(":", "")
    try:
        number = float(time.ljust(6, "0") if len(time) in (2, 4) and time.isdecimal() else time)
        days = date.fromisoformat(day).toordinal() if re.fullmatch(r"[12]\d{7}", day) else 0
    except ValueError:
        return 0
    return ((days * 24 + number // 10000) * 60 + number // 100 % 100) * 60 + number % 100


def _without_copies(place: list[Frame]) -> list[Frame]:
    if len(place) == 1:
        return place
    keys = ((f.text("SOPInstanceUID") or f.path, f.index, f.number("InstanceNumber"), moment(f)) for f in place)
    return list(dict(zip(zip(keys, _contrasts(place), strict=True), place, strict=True)).values())


def _in_order(place: list[Frame]) -> list[Frame]:
    if len(place) == 1:
        return place
    starts: dict[str, float] = {}  # each series of a run counts its phases from 1
    for frame in sorted(place, key=clock):
        starts.setdefault(frame.text("SeriesInstanceUID"), clock(frame))
    keys = [
        (
            contrast,
            starts[frame.text("SeriesInstanceUID")],
            moment(frame),
            frame.number("AcquisitionNumber"),
            _seconds(frame.text("ContentDate"), frame.text("ContentTime")),
            frame.number("InstanceNumber"),
            frame.index,
        )
        for contrast, frame in zip(_contrasts(place), place, strict=True)
    ]
    return [place[index] for index in sorted(range(len(place)), key=keys.__getitem__)]


def _contrasts(place: Sequence[Frame]) -> list[tuple[Any, ...]]:
    """For each frame: the ranks of its b-value and echo time, and then all else that sets its contrast."""
    tags = [_B_VALUE, _ECHO, ("EchoNumbers",), *((tag,) for tag in _CONTRASTS)]
    b_values, *ranks = (_ranks([frame.number(*each) for frame in place]) for each in tags)
    words = [
        tuple(re.findall(r"\w+", f"{f.text('FrameType', 'ImageType')} {f.text('ComplexImageComponent')}"))
        for f in place
    ]
    return list(zip(b_values, [len(_SECONDARY.intersection(each)) for each in words], *ranks, words, strict=True))


def _ranks(values: list[float]) -> list[int]:
    steps = [high for low, high in pairwise(sorted(set(values))) if high - low > _STEADY * abs(high)]
    return [sum(value >= step for step in steps) for value in values]


def _repeat(place: Sequence[Frame], contrasts: list[tuple[Any, ...]]) -> Repeat:
    first, (b_values, _, echoes, echo_numbers, *_) = place[0], zip(*contrasts, strict=True)
    if any(b_values) or "DIFFUSION" in first.text("AcquisitionContrast") + first.text("ImageType"):
        return "diffusion"
    if first.origin is None or first.number("CardiacNumberOfImages") > 1 or first.get("FrameTime", "FrameTimeVector"):
        return "cine"
    pairs = [(place[n], place[n + 1]) for n in range(len(place) - 1) if contrasts[n] == contrasts[n + 1]]
    if any(moment(earlier) != moment(later) for earlier, later in pairs):
        return "time"
    if len(pairs) == len(place) - 1:
        return "unknown"
    return "echo" if any(echoes + echo_numbers) else "contrast"


def _times(volumes: list[Sequence[Frame]]) -> Sequence[float | None]:
    """When each began. GE gives all phases one time, and counts on from it in the trigger time."""
    _, starts, delays = np.transpose([min((moment(frame) for frame in each), key=lambda m: m[1:]) for each in volumes])
    for times in (starts, starts + delays):
        if times.any() and (np.diff(times) > 0).all():
            return list(times.tolist())
    return [None] * len(volumes)
