"""The 11 features of a grey-level run-length matrix, and their maps.

They follow the IBSI reference manual, arXiv:1612.07003, under "Grey level run length based features".
"""

from functools import cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..image.volume import Floats
from .spans import Group, Spans, joined
from .windows import IN_PLACE, Counts, Maps, Reals, Windows, one_hot

# Means over the runs of the level's and the length's squares, to these powers.
_EMPHASES = {
    "short_run_emphasis": (0, -1),
    "long_run_emphasis": (0, 1),
    "low_gray_level_run_emphasis": (-1, 0),
    "high_gray_level_run_emphasis": (1, 0),
    "short_run_low_gray_level_emphasis": (-1, -1),
    "short_run_high_gray_level_emphasis": (1, -1),
    "long_run_low_gray_level_emphasis": (-1, 1),
    "long_run_high_gray_level_emphasis": (1, 1),
}


def run_length(spans: Spans) -> Maps:
    """Features of r(i, j), the runs of level i and length j over all directions. Runs stop at the window's edge."""
    stretches = _stretches(spans.windows)
    return joined(_features(groups, stretches) for groups in spans.batches)


class RunSums(NamedTuple):
    """All that the features need of r(i, j), with a last index for the matrix."""

    weighted: Reals  # Σ r (i²)ᵃ (j²)ᵇ, indexed by a and b from -1 to 1
    by_length: Reals  # Σᵢ r
    level_squares: Reals  # Σᵢ (Σⱼ r)²


def run_sums(counts: Reals, lowest: NDArray[Any]) -> RunSums:
    """Of matrices indexed (length, level from the `lowest`, matrix)."""
    lengths, span, _ = counts.shape
    by_level = (_powers(lengths, counts.dtype) @ counts.reshape(lengths, -1)).reshape(3, span, -1)
    i = np.square(lowest + np.arange(1, span + 1, dtype=counts.dtype)[:, np.newaxis])
    weighted = np.einsum("ain,bin->abn", np.stack([np.ones_like(i), i, 1 / i]), by_level)
    return RunSums(weighted, counts.sum(axis=1), np.einsum("in,in->n", by_level[0], by_level[0]))


def run_length_features(sums: RunSums) -> dict[str, Reals]:
    """With N runs: the emphases, the non-uniformities Σᵢ (Σⱼ r)² / N and Σⱼ (Σᵢ r)² / N, and N / Σ r j."""
    weighted, by_length, level_squares = sums
    runs, lengths = np.maximum(1, weighted[0, 0]), np.arange(1, len(by_length) + 1, dtype=by_length.dtype)
    return {
        **{name: weighted[powers] / runs for name, powers in _EMPHASES.items()},
        "gray_level_nonuniformity": level_squares / runs,
        "run_length_nonuniformity": np.einsum("jn,jn->n", by_length, by_length) / runs,
        "run_percentage": runs / np.maximum(1, lengths @ by_length),
    }


def _features(groups: list[Group], stretches: Counts) -> dict[str, Floats]:
    parts = zip(*(run_sums(_runs(group, stretches), group.lowest) for group in groups), strict=True)
    return run_length_features(RunSums(*(np.concatenate(part, axis=-1) for part in parts)))


def _runs(group: Group, stretches: Counts) -> Floats:
    """A run of n voxels holds n - j + 1 stretches of j, so the runs are the second difference of the stretches."""
    runs = stretches.take(group.cells, axis=1)
    for _ in range(2):
        runs[:-1] -= runs[1:].copy()
    return runs.astype(np.float32)


@cache
def _powers(count: int, dtype: np.dtype[Any]) -> Reals:
    return np.asarray(np.arange(1.0, count + 1) ** np.array([[0], [2], [-2]]), dtype)


def _stretches(windows: Windows) -> Counts:
    """How often each window holds j equal voxels in a line: a row for each j from 1, with a plane for each level."""
    directions, longest = windows.directions, max(windows.extent)
    at_level = one_hot(windows.grey, np.arange(windows.levels, dtype=np.uint8)).ravel()
    histogram, dtype = windows.total({IN_PLACE: at_level}), np.min_scalar_type(len(directions) * prod(windows.extent))
    stretches = np.empty((longest, len(histogram)), dtype)
    np.multiply(histogram, len(directions), out=stretches[0], dtype=dtype)
    uniform = [at_level] * len(directions)
    for reach in range(1, longest):
        uniform = [
            np.bitwise_and(*windows.ends(planes, step)) for planes, step in zip(uniform, directions, strict=True)
        ]
        steps = (tuple(reach * count for count in step) for step in directions)
        stretches[reach] = windows.total(dict(zip(steps, uniform, strict=True)))
    return stretches
