"""The co-occurrence and run-length features of a whole lesion, with all 13 directions merged into one matrix."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from .cooccurrence import Doubles, PairSums, cooccurrence_features, difference_weights, entropy_terms
from .run_length import run_length_features, run_sums
from .windows import Reals


def lesion_texture(grey: NDArray[np.unsignedinteger], levels: int) -> dict[str, Reals]:
    """`grey` holds levels from 1 in the lesion, and 0 around it."""
    runs, pairs = _matrices(grey, levels)
    if not pairs.any():  # as in the maps, voxels without neighbours count as flat
        np.fill_diagonal(pairs, runs[0] == runs[0].max())
    return {
        **cooccurrence_features(_pair_sums(pairs), np.zeros(1), levels),
        "maximal_correlation_coefficient": _maximal_correlation(pairs + pairs.T),
        **run_length_features(run_sums(runs[..., np.newaxis], np.zeros(1))),
    }


def _matrices(grey: NDArray[np.unsignedinteger], levels: int) -> tuple[Doubles, Doubles]:
    """The runs indexed (length, level), and the pairs of neighbours, each counted one way.

    In the flat array a direction is a stride, so a transposition lays its lines end to end. One run-length encoding
    then gives both matrices: unlike neighbours meet where a run ends, and a run of j holds j - 1 like pairs.
    """
    padded, base = np.pad(grey, 1), levels + 1
    steps = product(*((-1, 0, 1) if size > 1 else (0,) for size in grey.shape))
    strides = [int(np.dot(step, padded.strides)) // padded.itemsize for step in steps if step > (0, 0, 0)] or [1]
    flat = np.concatenate([padded.ravel(), np.zeros(max(strides), grey.dtype)])
    runs, pairs = np.zeros((max(grey.shape) + 1) * base), np.zeros(base * base)
    for stride in strides:
        lines = flat[: len(flat) // stride * stride].reshape(-1, stride).T.ravel()
        ends = np.flatnonzero(lines[1:] != lines[:-1])
        values = lines[ends + 1].astype(np.intp)
        pairs += np.bincount(values[:-1] * base + values[1:], minlength=len(pairs))
        runs += np.bincount(np.diff(ends) * (values[:-1] > 0) * base + values[:-1], minlength=len(runs))
    runs, pairs = runs.reshape(-1, base)[1:, 1:], pairs.reshape(base, base)[1:, 1:]
    np.fill_diagonal(pairs, np.arange(len(runs)) @ runs)
    return runs, pairs


def _pair_sums(pairs: Doubles) -> PairSums:
    (i, j), cells = np.indices(pairs.shape), (pairs + pairs.T) / 2
    by_sum, by_difference = (np.bincount(index.ravel(), pairs.ravel()) for index in (i + j, np.abs(i - j)))
    in_cells = entropy_terms(2 * cells).sum() / 2 - pairs.sum()
    in_marginals = [entropy_terms(each).sum() for each in (by_sum, by_difference, 2 * cells.sum(axis=0))]
    sums = (
        np.arange(len(by_sum)) ** np.arange(5.0)[:, np.newaxis] @ by_sum,
        [weights @ by_difference for weights in difference_weights(len(pairs)).values()],
        [np.square(cells).sum(), cells.max()],
        [in_cells, *in_marginals],
    )
    return PairSums(*(np.reshape(each, (-1, 1)) for each in sums))


def _maximal_correlation(matrix: Doubles) -> Doubles:
    """The second largest absolute eigenvalue of p(i, j) / √(p(i) p(j)), or 1 for a single level."""
    used = matrix.any(axis=0)
    roots = np.sqrt(matrix.sum(axis=0)[used])
    eigenvalues = np.linalg.eigvalsh(matrix[used][:, used] / np.outer(roots, roots))
    return np.sort(np.abs(eigenvalues))[-2:][:1]
