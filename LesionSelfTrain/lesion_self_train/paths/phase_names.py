"""Tell the phases of a dynamic scan by their names, where each is a file, a column or a node of its own."""

import re
from collections.abc import Sequence

from .text import folded

_BEFORE, _EARLY = 0, 1
_STAGES = (
    re.compile(r"pre(contrast|gd|gad)?|before|native"),
    re.compile(r"post(contrast|gd|gad)?|after|early"),
    re.compile(r"mid|intermediate"),
    re.compile(r"late|delayed"),
)
_NUMBERED = re.compile(r"(?<![a-z])(phase|ph|dyn|dynamic|dce|frame|tp|timepoint)[ _.-]?\d")
# Derived images, other sequences, and exams before and after a treatment.
_NO_PHASE = re.compile(
    r"(?<![a-z])(sub|subtraction|subtracted|minus|mip|map|t2|flair|adc|dwi|op|operative|surgery|treatment|therapy|nac"
    r"|chemo|rt|mask|label|seg)(?![a-z])(?!-\d)"
)


def names_a_phase(name: str) -> bool:
    return _place(name) is not None


def named_phases(names: Sequence[str]) -> list[int]:
    """The indices of the names that make a series, in time order; empty if they make none.

    A series is "pre", "post1", "post2"; or "before", "early", "late"; or "phase_0", "phase_1". Beside a phase before
    contrast and no early one, a first image that is called just "image" is the early one.
    """
    places = {index: place for index, name in enumerate(names) if (place := _place(name))}
    stages = {stage for stage, _ in places.values()}
    if _BEFORE in stages and _EARLY not in stages and folded(names[0]) == "image":
        places[0] = (_EARLY, ())
    order = sorted(places, key=places.__getitem__)
    if len(order) < 2 or len(set(places.values())) < len(order):
        return []
    if _BEFORE not in stages:
        return order if _stage(names[order[0]]) is None else []
    order = order[sum(stage == _BEFORE for stage, _ in places.values()) - 1 :]
    return order if len(order) > 1 else []


def _place(name: str) -> tuple[int, tuple[int, ...]] | None:
    """A sort key for time order."""
    name, stage = folded(name), _stage(name)
    if _NO_PHASE.search(name) or (stage is None and not _NUMBERED.search(name)):
        return None
    return _EARLY if stage is None else stage, tuple(map(int, re.findall(r"\d+", name)))


def _stage(name: str) -> int | None:
    words = re.findall(r"[^\W\d_]+", folded(name))
    return max((stage for stage, pattern in enumerate(_STAGES) if any(map(pattern.fullmatch, words))), default=None)
