"""The 22 features of a window's grey-level co-occurrence matrix, as IBSI defines them."""

from collections.abc import Collection
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..grid import Shape
from ..volume import Floats
from .maximal_correlation import maximal_correlation
from .windows import Counts, Windows, add_to, one_hot


def cooccurrence(windows: Windows, wanted: Collection[str]) -> dict[str, Floats]:
    """Features of p(i, j), the symmetric share of neighbours with levels i and j, over all directions.

    The matrix is symmetric, so only the count of each unordered pair is held.
    """
    levels = windows.levels
    counts = _pair_counts(windows)
    by_sum, by_difference, by_level = _marginals(counts, levels)
    pairs = by_difference.sum(axis=0, dtype=np.uint16)
    share = 1 / pairs.astype(np.float32)
    sums, differences = _sum_features(by_sum * share), _difference_features(by_difference * share)
    variance = (sums["sum_variance"] + differences["contrast"]) / 4
    covariance = (sums["sum_variance"] - differences["contrast"]) / 4
    varies = differences["contrast"] + sums["sum_variance"] > 1e-6
    same, mixed = counts[:levels], counts[levels:]
    maps = {
        **sums,
        **differences,
        "sum_of_squares": variance,
        "autocorrelation": covariance + np.square(sums["sum_average"] / 2),
        "correlation": np.divide(covariance, variance, out=np.ones_like(variance), where=varies),
        "energy": (_sum_of_squares(same) + _sum_of_squares(mixed) / 2) * np.square(share),
        "maximum_probability": np.maximum(same.max(axis=0), mixed.max(axis=0) * np.float32(0.5)) * share,
    }
    if any("entropy" in name or "information" in name for name in wanted):
        maps |= _entropies(counts, by_sum, by_difference, by_level, pairs)
    if "maximal_correlation_coefficient" in wanted:
        maps["maximal_correlation_coefficient"] = maximal_correlation(counts, by_level, _pair_codes(levels))
    return maps


@cache
def _pairs(levels: int) -> list[tuple[int, int]]:
    """The unordered pairs of levels by their difference, so the diagonal comes first."""
    return [(low, low + difference) for difference in range(levels) for low in range(levels - difference)]


@cache
def _pair_codes(levels: int) -> NDArray[np.intp]:
    """Each pair's place in `_pairs`. A pair with a missing voxel gets a code past the last."""
    codes = np.full((levels + 1, levels + 1), len(_pairs(levels)), np.intp)
    for code, (low, high) in enumerate(_pairs(levels)):
        codes[low, high] = codes[high, low] = code
    return codes


def _pair_counts(windows: Windows) -> Counts:
    levels, cells = windows.levels, len(_pairs(windows.levels))
    codes = _pair_codes(levels).astype(np.min_scalar_type(cells)).ravel()
    planes: dict[Shape, Counts] = {}
    for step in windows.directions:
        first, second = windows.ends(windows.grey, step)
        add_to(planes, windows.room_for(step), one_hot(codes.take(first * np.uint16(levels + 1) + second), cells))
    counts = windows.total(planes, windows.directions)
    if not windows.present.all():
        # A voxel without neighbours counts as a flat window.
        alone = np.flatnonzero(~counts.any(axis=0))
        counts[windows.per_voxel(windows.grey[windows.centre :])[alone] % levels, alone] = 1
    return counts


def _marginals(counts: Counts, levels: int) -> tuple[Counts, Counts, Counts]:
    """Pairs by the sum and by the difference of their levels, and pair ends by level."""
    by_sum = np.zeros((2 * levels - 1, counts.shape[1]), counts.dtype)
    by_difference, as_low, as_high = np.zeros((3, levels, counts.shape[1]), counts.dtype)
    start = 0
    for difference in range(levels):
        diagonal = counts[start : (start := start + levels - difference)]
        by_sum[difference : 2 * levels - 1 - difference : 2] += diagonal
        diagonal.sum(axis=0, out=by_difference[difference], dtype=counts.dtype)
        as_low[: levels - difference] += diagonal
        as_high[difference:] += diagonal
    return by_sum, by_difference, np.add(as_low, as_high, dtype=np.uint16)


def _sum_features(shares: Floats) -> dict[str, Floats]:
    """The mean and the second to fourth central moments of i + j."""
    sums = np.arange(2, len(shares) + 2, dtype=np.float32)
    mean = sums @ shares
    deviation = sums[:, np.newaxis] - mean
    ones = np.ones_like(sums)
    maps = {"sum_average": mean}
    shares *= deviation
    for name in ("sum_variance", "cluster_shade", "cluster_prominence"):
        shares *= deviation
        maps[name] = ones @ shares
    return maps


def _difference_features(shares: Floats) -> dict[str, Floats]:
    """Means of functions of k = |i - j|, and the variance of k."""
    k = np.arange(len(shares), dtype=np.float32)
    weights = {
        "dissimilarity": k,
        "contrast": k**2,
        "inverse_difference": 1 / (1 + k),
        "homogeneity": 1 / (1 + k**2),
        "inverse_difference_normalized": 1 / (1 + k / len(k)),
        "inverse_difference_moment_normalized": 1 / (1 + (k / len(k)) ** 2),
    }
    maps = dict(zip(weights, np.array(list(weights.values())) @ shares, strict=True))
    maps["difference_variance"] = np.maximum(0, maps["contrast"] - np.square(maps["dissimilarity"]))
    return maps


def _sum_of_squares(counts: Counts) -> Floats:
    wide = np.uint16 if counts.dtype == np.uint8 else np.uint32
    return np.asarray(np.square(counts, dtype=wide).sum(axis=0, dtype=wide), np.float32)


def _entropies(
    counts: Counts, by_sum: Counts, by_difference: Counts, by_level: Counts, pairs: Counts
) -> dict[str, Floats]:
    """Entropies in bits, and the information measures (HXY - 2 HX) / HX and √(1 - exp(-2 (2 HX - HXY)))."""
    # A pair of two different levels fills two cells of the matrix, which adds one bit.
    joint = _entropy(counts, pairs) + 1 - by_difference[0] / pairs
    marginal = _entropy(by_level, 2 * pairs)
    information = np.maximum(0, 2 * marginal - joint).astype(np.float32)
    return {
        "entropy": joint.astype(np.float32),
        "sum_entropy": _entropy(by_sum, pairs).astype(np.float32),
        "difference_entropy": _entropy(by_difference, pairs).astype(np.float32),
        "information_correlation_1": -information / np.maximum(marginal.astype(np.float32), 1e-6) * (marginal > 1e-6),
        "information_correlation_2": np.sqrt(-np.expm1(-2 * information)),
    }


def _entropy(counts: Counts, total: Counts) -> NDArray[np.float64]:
    """(N log N - Σ c log c) / N, from a table. Where counts are bytes, one look-up serves two planes."""
    terms = _count_terms()
    entropy = terms.take(total)
    planes = [counts[row] for row in np.flatnonzero(counts.max(axis=1) > 1)]
    if counts.dtype == np.uint8:
        while len(planes) > 1:
            entropy -= _two_count_terms().take(planes.pop() * np.uint16(256) + planes.pop(), mode="wrap")
    for plane in planes:
        entropy -= terms.take(plane, mode="wrap")
    return entropy / total


@cache
def _count_terms() -> NDArray[np.float64]:
    counts = np.arange(2**16, dtype=np.float64)
    return counts * np.log2(np.maximum(counts, 1))


@cache
def _two_count_terms() -> NDArray[np.float64]:
    return np.add.outer(_count_terms()[:256], _count_terms()[:256]).ravel()
