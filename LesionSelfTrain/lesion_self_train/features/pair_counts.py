"""Count the pairs of neighbours in every window. They count both ways, so only unordered pairs are held."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..image.volume import Indices
from .spans import Group, Spans
from .windows import Counts, Levels, Windows, one_hot


@dataclass(frozen=True, eq=False)
class PairCounts:
    """Windows that span `span` levels from their `lowest`, with counts indexed (place in `level_pairs`, window)."""

    span: int
    lowest: Levels
    counts: Counts


@cache
def level_pairs(span: int) -> Indices:
    """The lower and the higher level of each unordered pair, in the order of their difference."""
    return np.transpose([(low, low + difference) for difference in range(span) for low in range(span - difference)])


def pair_counts(spans: Spans) -> Iterator[list[PairCounts]]:
    """The counts of each batch's groups."""
    diagonals = _diagonals(spans.windows, spans.widest)
    return ([_gathered(diagonals, group) for group in groups] for groups in spans.batches)


def _diagonals(windows: Windows, differences: int) -> list[Counts]:
    """For each difference of two levels, the counts with a plane for each lower level."""
    base = windows.levels + 1  # a missing voxel's level has codes too, which nothing counts
    grey = windows.grey.astype(np.min_scalar_type(base**2))
    ends = {step: windows.ends(grey, step) for step in windows.directions}
    codes = {step: np.resize(np.minimum(*pair) * base + np.maximum(*pair), windows.size) for step, pair in ends.items()}
    same = np.arange(windows.levels, dtype=grey.dtype) * (base + 1)
    return [
        windows.total({step: one_hot(code, same[: len(same) - k] + k).ravel() for step, code in codes.items()})
        for k in range(differences)
    ]


def _gathered(diagonals: list[Counts], group: Group) -> PairCounts:
    counts = np.concatenate([diagonals[k].take(group.cells[: group.span - k]) for k in range(group.span)])
    unpaired = counts.max(axis=0) == 0  # a voxel without neighbours counts as a flat window
    counts[0] |= unpaired
    return PairCounts(group.span, np.where(unpaired, group.own_lowest, group.lowest), counts)
