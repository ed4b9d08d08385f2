"""The 22 features of a grey-level co-occurrence matrix, and their maps.

They are Haralick's, as the Image Biomarker Standardisation Initiative (IBSI) defines them in its reference manual,
arXiv:1612.07003, under "Grey level co-occurrence based features". Levels i and j count from 1.
"""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..image.volume import Floats
from .maximal_correlation import maximal_correlation
from .pair_counts import PairCounts, level_pairs, pair_counts
from .spans import Spans, joined
from .windows import Maps, Reals, one_hot

Doubles = NDArray[np.float64]

_FLAT = 1e-6  # a variance or an entropy below this is rounding


def cooccurrence(spans: Spans, wanted: Collection[str]) -> Maps:
    """Features of p(i, j), the symmetric share of neighbours with levels i and j, over all directions."""
    return joined(_features(groups, spans.windows.levels, wanted) for groups in pair_counts(spans))


class PairSums(NamedTuple):
    """All that the features need of the counts n of unordered pairs, with a column for each matrix."""

    powers: Doubles  # Σ n (i + j)ᵃ for a from 0 to 4, with i and j counted from `lowest`
    differences: Reals  # Σ n w(|i - j|) for each of the `difference_weights`
    cells: Reals  # the symmetric matrix's sum of squares, and its largest cell
    terms: Doubles  # Σ n log n over that matrix, the sums, the differences and the levels


def cooccurrence_features(sums: PairSums, lowest: NDArray[Any], levels: int) -> dict[str, Reals]:
    """All but the maximal correlation, in the precision of `sums.cells`.

    With μ and σ² the mean and variance of i: energy Σ p², sum of squares σ², autocorrelation Σ p i j, and
    correlation Σ p (i - μ)(j - μ) / σ², which is 1 for a single level.
    """
    pairs, dtype = sums.powers[0], sums.cells.dtype
    share = 1 / pairs.astype(dtype)
    maps = _sum_features(sums.powers[1:] / pairs, lowest, dtype)
    maps |= zip(difference_weights(levels), sums.differences * share, strict=True)
    variance = (maps["sum_variance"] + maps["contrast"]) / 4
    covariance = (maps["sum_variance"] - maps["contrast"]) / 4
    return maps | {
        **_entropies(sums.terms, pairs, dtype),
        "difference_variance": np.maximum(0, maps["contrast"] - np.square(maps["dissimilarity"])),
        "sum_of_squares": variance,
        "autocorrelation": covariance + np.square(maps["sum_average"] / 2),
        "correlation": np.where(variance > _FLAT, covariance / np.maximum(variance, _FLAT), 1),
        "energy": sums.cells[0] * np.square(share),
        "maximum_probability": sums.cells[1] * share,
    }


def _features(groups: list[PairCounts], levels: int, wanted: Collection[str]) -> dict[str, Floats]:
    parts = zip(*(_sums(group, levels) for group in groups), strict=True)
    sums = PairSums(*(np.concatenate(part, axis=1) for part in parts))
    maps = cooccurrence_features(sums, np.concatenate([group.lowest for group in groups]), levels)
    if "maximal_correlation_coefficient" in wanted:
        varies = maps["sum_of_squares"] > _FLAT
        maps["maximal_correlation_coefficient"] = np.where(varies, maximal_correlation(groups), 1)
    return {name: values for name, values in maps.items() if name in wanted}


def _sums(group: PairCounts, levels: int) -> PairSums:
    weights, counts = _weights(group.span, levels), group.counts.astype(np.float32)
    cells = counts * weights.cell_shares
    terms = weights.owners @ _count_terms().take((weights.marginals @ counts).astype(np.intp))
    terms[0] += _count_terms().take(group.counts).sum(axis=0) - counts[group.span :].sum(axis=0)
    return PairSums(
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
        np.array(list(difference_weights(levels).values()), np.float32)[:, high - low],
        np.where(low == high, 1, 0.5).astype(np.float32)[:, np.newaxis],
        np.vstack(marginals, dtype=np.float32),
        np.repeat(np.eye(4)[:, 1:], [len(part) for part in marginals], axis=1),
    )


def _sum_features(moments: Doubles, lowest: NDArray[Any], dtype: np.dtype[Any]) -> dict[str, Reals]:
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
    return {name: values.astype(dtype) for name, values in maps.items()}


@cache
def difference_weights(levels: int) -> dict[str, Doubles]:
    """The features that are means of a function of k = |i - j|."""
    k = np.arange(levels, dtype=np.float64)
    return {
        "dissimilarity": k,
        "contrast": k**2,
        "inverse_difference": 1 / (1 + k),
        "homogeneity": 1 / (1 + k**2),
        "inverse_difference_normalized": 1 / (1 + k / levels),
        "inverse_difference_moment_normalized": 1 / (1 + (k / levels) ** 2),
    }


def _entropies(terms: Doubles, pairs: Doubles, dtype: np.dtype[Any]) -> dict[str, Reals]:
    """Entropies in bits, and the information measures (HXY - 2 HX) / HX and √(1 - exp(-2 (2 HX - HXY)))."""
    whole = pairs * np.log2(pairs)
    terms[3] = terms[3] / 2 - pairs
    exact = (whole - terms) / pairs
    information = np.maximum(0, (2 * exact[3] - exact[0]).astype(dtype))
    joint, of_sums, of_differences, marginal = exact.astype(dtype)
    return {
        "entropy": joint,
        "sum_entropy": of_sums,
        "difference_entropy": of_differences,
        "information_correlation_1": -information / np.maximum(marginal, _FLAT) * (marginal > _FLAT),
        "information_correlation_2": np.sqrt(-np.expm1(-2 * information)),
    }


def entropy_terms(counts: NDArray[Any]) -> Doubles:
    """n log₂ n, which is 0 for n = 0."""
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


@cache
def _count_terms() -> Doubles:
    return entropy_terms(np.arange(2**16, dtype=np.float64))
