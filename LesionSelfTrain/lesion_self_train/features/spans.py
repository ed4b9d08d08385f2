"""A tile's windows, grouped by how many grey levels they span.

Most windows span two or three of the levels. Their matrices are held from their own lowest level up, which leaves
out most of the cells.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import prod

import numpy as np

from ..image.volume import Floats, Indices
from .windows import Levels, Maps, Windows

_BATCH_CELLS = 2**21
_GROUP_CELLS = 20_000  # working on this many takes as long as starting on another group


@dataclass(frozen=True, eq=False)
class Group:
    """Windows whose levels lie among the `span` from their `lowest` up."""

    span: int
    lowest: Levels
    own_lowest: Levels  # higher than `lowest` where the span would otherwise run past the top level
    cells: Indices  # (level from the lowest, window): where each lies in counts with a plane for each level


class Spans:
    """The groups, in `batches` of a bounded size with the widest first in each."""

    def __init__(self, windows: Windows) -> None:
        self.windows = windows
        self._lowest, spans = windows.level_spans()
        self._corners = windows.per_voxel(np.arange(windows.corners)).ravel()
        self.widest = int(spans.max())
        whole = windows.per_voxel(windows.voxels).ravel() == prod(windows.extent)
        # Whole windows of one level are all alike, so one of them is worked on for the rest.
        flat = np.flatnonzero(whole & (spans == 1))
        levels, stand_ins = self._lowest.take(flat).astype(np.intp), np.full(windows.levels, -1)
        stand_ins[levels] = flat
        spans[flat] = 0
        spans[stand_ins[stand_ins >= 0]] = 1
        batches = _batched(_by_span(spans, self.widest))
        self.batches = [[self._group(*members) for members in batch] for batch in batches]
        listed = np.concatenate([voxels for batch in batches for _, voxels in batch])
        self._places = np.empty(len(spans), np.intp)
        self._places[listed] = np.arange(len(listed))
        self._places[flat] = self._places[stand_ins].take(levels)

    def spread(self, values: Floats, out: Floats) -> None:
        """Write a map from the `joined` values. With a mode that cannot raise, `take` needs no buffer."""
        values.take(self._places.reshape(self.windows.shape), out=out, mode="clip")

    def _group(self, span: int, voxels: Indices) -> Group:
        own_lowest, size = self._lowest.take(voxels), self.windows.size
        lowest = own_lowest.clip(max=self.windows.levels - span)
        first = lowest * np.intp(size) + self._corners.take(voxels)
        return Group(span, lowest, own_lowest, first + size * np.arange(span)[:, np.newaxis])


def joined(batches: Iterable[Mapping[str, Floats]]) -> Maps:
    """Each feature's values for the windows of all batches in turn."""
    first, *others = batches
    for name, values in first.items():
        yield name, np.concatenate([values, *(other[name] for other in others)]) if others else values


def _by_span(spans: Levels, widest: int) -> list[tuple[int, Indices]]:
    """The voxels of each span, but for a few that are quicker to take along with a wider one."""
    groups: list[tuple[int, Indices]] = []
    for span in range(widest, 0, -1):
        voxels = np.flatnonzero(spans == span)
        if groups and len(voxels) * (groups[-1][0] ** 2 - span**2) < _GROUP_CELLS:
            wider, others = groups.pop()
            groups.append((wider, np.concatenate([others, voxels])))
        else:
            groups.append((span, voxels))
    return groups


def _batched(groups: list[tuple[int, Indices]]) -> list[list[tuple[int, Indices]]]:
    count = 1 + sum(span**2 * len(voxels) for span, voxels in groups) // _BATCH_CELLS
    shares = zip(*([(span, share) for share in np.array_split(voxels, count)] for span, voxels in groups), strict=True)
    return [[(span, voxels) for span, voxels in batch if len(voxels)] for batch in shares]
