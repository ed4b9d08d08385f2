"""Haralick's maximal correlation coefficient, for many small matrices at once.

It is the second largest absolute eigenvalue of p(i, j) / √(p(i) p(j)); the largest is 1, for the vector √p(i).
Householder reflections take that one out and make the rest tridiagonal, and bisection finds the answer (Golub and
Van Loan, Matrix Computations, 8.3 and 8.4). Matrices are indexed (row, column, window).
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..image.volume import Floats, Indices
from .pair_counts import PairCounts, level_pairs

_HALVINGS = 16  # to within 8e-6


def maximal_correlation(groups: Sequence[PairCounts]) -> Floats:
    """For each window of the groups, which come with the widest first. A flat window's value means nothing."""
    widest = max(3, groups[0].span)
    remaining = np.empty((widest - 1, widest - 1, 0), np.float32)
    diagonal, couplings = [], []
    # Each step takes a row off the matrices, and those of the next narrower windows join them.
    for span in range(widest, 2, -1):
        remaining = np.concatenate([remaining, *(_deflated(group) for group in groups if group.span == span)], axis=2)
        if span > 3:
            column = remaining[1:, 0]
            diagonal.append(remaining[0, 0])
            couplings.append(np.einsum("in,in->n", column, column))
            remaining = _reflected(remaining[1:, 1:], column)
    (first, between), (_, last) = remaining
    radius = (np.abs(first + last) + np.sqrt(np.square(first - last) + 4 * np.square(between))) / 2
    if diagonal:
        wide = len(diagonal[-1])
        diagonal += [first[:wide], last[:wide]]
        radius[:wide] = _spectral_radius(diagonal[::-1], [np.square(between[:wide]), *couplings[::-1]])
    two_levels = [np.abs(_deflated(group)[0, 0]) for group in groups if group.span == 2]
    flat = [np.ones(len(group.lowest), np.float32) for group in groups if group.span == 1]
    return np.concatenate([radius, *two_levels, *flat])


def _deflated(group: PairCounts) -> Floats:
    """Matrices that are one row smaller than the span, with every eigenvalue but the 1."""
    matrices = group.counts[_cells(group.span)].astype(np.float32)
    np.einsum("iin->in", matrices)[:] *= 2
    roots = np.sqrt(matrices.sum(axis=0))
    scale = 1 / np.maximum(roots, 1)
    matrices *= scale
    matrices *= scale[:, np.newaxis]
    return _reflected(matrices, roots)[1:, 1:]


@cache
def _cells(span: int) -> Indices:
    low, high = level_pairs(span)
    cells = np.empty((span, span), np.intp)
    cells[low, high] = cells[high, low] = np.arange(len(low))
    return cells


def _reflected(matrices: Floats, vectors: Floats) -> Floats:
    """The symmetric matrices, changed in place by the reflection that takes each one's vector to the first axis."""
    normal = vectors.copy()
    normal[0] += np.copysign(np.sqrt(np.einsum("in,in->n", normal, normal)) + 1e-12, normal[0])
    normal *= np.sqrt(2 / np.einsum("in,in->n", normal, normal))
    image = np.einsum("ijn,jn->in", matrices, normal)
    image -= np.einsum("in,in->n", image, normal) / 2 * normal
    change = image * normal[:, np.newaxis]
    matrices -= change
    matrices -= change.swapaxes(0, 1)
    return matrices


def _spectral_radius(diagonal: Sequence[Floats], couplings: Sequence[Floats]) -> Floats:
    """Of tridiagonal matrices T, whose later rows exist for the first windows only; `couplings` are squared.

    The eigenvalues of T lie below x if all the pivots of T - x are negative. T and -T are searched side by side.
    """
    first, *others = (np.stack([row, -row], axis=1).ravel() for row in diagonal)
    largest = np.full_like(first, 0.5)
    pivots, greatest = np.empty((2, len(first)), np.float32)
    rows = [
        (row, coupling.repeat(2), largest[: len(row)], pivots[: len(row)], greatest[: len(row)])
        for row, coupling in zip(others, couplings, strict=True)
    ]
    with np.errstate(all="ignore"):  # a pivot of 0 has a plus sign, and settles the matter whatever follows from it
        for halving in range(_HALVINGS):
            greatest[:] = np.subtract(first, largest, out=pivots)
            for row, coupling, x, pivot, upper in rows:
                np.subtract(row, np.divide(coupling, pivot, out=pivot), out=pivot)
                pivot -= x
                np.fmax(upper, pivot, out=upper)
            largest += np.copysign(0.25 / 2**halving, greatest, out=greatest)
    return np.maximum(largest[::2], largest[1::2])
