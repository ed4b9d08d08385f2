"""Siemens stores each phase of a dynamic scan as a series of its own. Such series are called a run here."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ..checks import quietly
from ..scan import Scan
from .frames import Frame

_SAME_SCAN = ("PatientID", "StudyInstanceUID", "FrameOfReferenceUID", "ImageType", "SequenceName", "ScanningSequence")
_SLOWEST_T1 = 1000  # ms of repetition time. A slower scan that is taken again is a retake, not a phase.


def protocol(frames: Sequence[Frame]) -> Hashable:
    """What the series of a run share: the patient, the slices and the sequence. Any other equals none but itself."""
    first = frames[0]
    if first.text("Modality") != "MR" or first.number("RepetitionTime") > _SLOWEST_T1 or first.origin is None:
        return first
    settings = [round(first.number(name), 1) for name in ("RepetitionTime", "EchoTime", "FlipAngle")]
    name = "" if any(settings) else re.sub(r"\d", "", first.text("SeriesDescription"))
    positions = frozenset(tuple(frame.origin.round(1)) for frame in frames if frame.origin is not None)
    return (*map(first.text, _SAME_SCAN), *settings, name, first.shape, *np.round(first.orientation, 3), positions)


def with_runs_joined(scan: Scan) -> Scan:
    """Series that were given one by one become one source in time order, in the place of the first."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    with quietly():
        for index, (frames, each) in enumerate(zip(scan.frames, scan.acquisitions, strict=True)):
            alike[protocol(frames) if frames and each.time and each.repeat in ("", "time") else index].append(index)
    order, acquisitions = list(range(len(scan.images))), list(scan.acquisitions)
    for run in alike.values():
        if len({acquisitions[index].time for index in run}) == len(run) > 1:
            for index in run:
                acquisitions[index] = replace(acquisitions[index], source=acquisitions[run[0]].source, repeat="time")
            place, others = order.index(run[0]), [index for index in order if index not in run]
            order = [*others[:place], *sorted(run, key=lambda index: acquisitions[index].time or 0), *others[place:]]
    return Scan([scan.images[n] for n in order], [acquisitions[n] for n in order], [scan.frames[n] for n in order])
