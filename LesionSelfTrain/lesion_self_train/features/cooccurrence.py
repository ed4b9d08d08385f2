"""The 22 features of a window's grey-level co-occurrence matrix, as IBSI defines them."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..image.volume import Floats
from .maximal_correlation import maximal_correlation
from .pair_counts import PairCounts, level_pairs, pair_counts
from .spans import Spans
from .windows import Levels, Maps, one_hot

Doubles = NDArray[np.float64]


def cooccurrence(spans: Spans, wanted: Collection[str]) -> Maps:
    """Features of p(i, j), the symmetric share of neighbours with levels i and j, over all directions."""
    return spans.per_voxel(_features(groups, spans.windows.levels, wanted) for groups in pair_counts(spans))


def _features(groups: list[PairCounts], levels: int, wanted: Collection[str]) -> dict[str, Floats]:
    by_sum, by_difference, cells, terms = (
        np.concatenate(parts, axis=1) for parts in zip(*(_sums(group, levels) for group in groups), strict=True)
    )
    pairs, lowest = by_sum[0], np.concatenate([group.lowest for group in groups])
    share = 1 / pairs.astype(np.float32)
    maps = _sum_features(by_sum[1:] / pairs, lowest)
    maps |= zip(_difference_weights(levels), by_difference * share, strict=True)
    variance = (maps["sum_variance"] + maps["contrast"]) / 4
    covariance = (maps["sum_variance"] - maps["contrast"]) / 4
    varies = variance > 1e-6
    maps |= _entropies(terms, pairs) | {
        "difference_variance": np.maximum(0, maps["contrast"] - np.square(maps["dissimilarity"])),
        "sum_of_squares": variance,
        "autocorrelation": covariance + np.square(maps["sum_average"] / 2),
        "correlation": np.where(varies, covariance / np.maximum(variance, 1e-6), 1),
        "energy": cells[0] * np.square(share),
        "maximum_probability": cells[1] * share,
    }
    if "maximal_correlation_coefficient" in wanted:
        maps["maximal_correlation_coefficient"] = np.where(varies, maximal_correlation(groups), 1)
    return {name: values for name, values in maps.items() if name in wanted}


def _sums(group: PairCounts, levels: int) -> tuple[Doubles, Floats, Floats, Doubles]:
    """All that the features need of the counts n, in rows that are the same for every span.

    They are Σ n (i + j)ᵃ for a from 0 to 4; Σ n w(|i - j|) for each of the difference weights; the matrix's sum of
    squares and largest cell; and Σ n log n over the matrix, the sums, the differences and the levels.
    """
    weights, counts = _weights(group.span, levels), group.counts.astype(np.float32)
    cells = counts * weights.cell_shares
    terms = weights.owners @ _count_terms().take((weights.marginals @ counts).astype(np.intp))
    terms[0] += _count_terms().take(group.counts).sum(axis=0) - counts[group.span :].sum(axis=0)
    return (
        weights.powers @ counts.astype(np.float64),
        weights.differences @ counts,
        np.stack([np.einsum("kn,kn->n", cells, counts), cells.max(axis=0)]),
        terms,
    )


class _Weights(NamedTuple):
    powers: Doubles
    differences: Floats
    cell_shares: Floats  # a pair of unlike levels is shared between two cells of the matrix
    marginals: Floats  # add the pairs up by their sum, by their difference and by each level
    owners: Doubles  # which entropy each of those totals goes into


@cache
def _weights(span: int, levels: int) -> _Weights:
    (low, high), each = level_pairs(span), np.arange(span)
    marginals = (
        one_hot(low + high, np.arange(2 * span - 1)),
        one_hot(high - low, each),
        one_hot(low, each) + one_hot(high, each),
    )
    return _Weights(
        (low + high) ** np.arange(5.0)[:, np.newaxis],
        np.array(list(_difference_weights(levels).values()))[:, high - low],
        np.where(low == high, 1, 0.5).astype(np.float32)[:, np.newaxis],
        np.vstack(marginals, dtype=np.float32),
        np.repeat(np.eye(4)[:, 1:], [len(part) for part in marginals], axis=1),
    )


def _sum_features(moments: Doubles, lowest: Levels) -> dict[str, Floats]:
    """The mean and the second to fourth central moments of i + j, from the raw ones of levels above the lowest."""
    mean, second, third, fourth = moments
    square = np.square(mean)
    variance = second - square
    shade = third - mean * (3 * variance + square)
    maps = {
        "sum_average": mean + 2 * (lowest + np.float32(1)),
        "sum_variance": variance,
        "cluster_shade": shade,
        "cluster_prominence": fourth - 4 * mean * shade - square * (6 * variance + square),
    }
    return {name: values.astype(np.float32) for name, values in maps.items()}


@cache
def _difference_weights(levels: int) -> dict[str, NDArray[np.floating]]:
    """The features that are means of a function of k = |i - j|."""
    k = np.arange(levels, dtype=np.float32)
    return {
        "dissimilarity": k,
        "contrast": k**2,
        "inverse_difference": 1 / (1 + k),
        "homogeneity": 1 / (1 + k**2),
        "inverse_difference_normalized": 1 / (1 + k / levels),
        "inverse_difference_moment_normalized": 1 / (1 + (k / levels) ** 2),
    }


def _entropies(terms: Doubles, pairs: Doubles) -> dict[str, Floats]:
    """Entropies in bits, and the information measures (HXY - 2 HX) / HX and √(1 - exp(-2 (2 HX - HXY)))."""
    whole = _count_terms().take(pairs.astype(np.intp))
    terms[3] = terms[3] / 2 - pairs
    exact = (whole - terms) / pairs
    information = np.maximum(0, (2 * exact[3] - exact[0]).astype(np.float32))
    joint, of_sums, of_differences, marginal = exact.astype(np.float32)
    return {
        "entropy": joint,
        "sum_entropy": of_sums,
        "difference_entropy": of_differences,
        "information_correlation_1": -information / np.maximum(marginal, 1e-6) * (marginal > 1e-6),
        "information_correlation_2": np.sqrt(-np.expm1(-2 * information)),
    }


@cache
def _count_terms() -> Doubles:
    counts = np.arange(2**16, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))
