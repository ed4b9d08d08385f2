"""Haralick's maximal correlation coefficient, without an eigenvalue solver for each voxel.

It is the second largest absolute eigenvalue of M(i, j) = p(i, j) / p(i); the largest is always 1. A window holds
few of the grey levels, so windows are grouped by how many, and M shrinks to that size. The traces of its powers
give the polynomial whose roots are the other eigenvalues, and Laguerre's method finds the largest.
"""

import numpy as np
from numpy.typing import NDArray

from ..volume import Floats
from .windows import Counts

Doubles = NDArray[np.float64]

_LARGEST_POLYNOMIAL = 8  # levels; beyond that the coefficients lose too many digits
_FEWEST_WINDOWS = 48  # fewer are quicker in LAPACK
_BATCH_CELLS = 100_000
_STEPS = 3
_TOLERANCE = 1e-5


def maximal_correlation(counts: Counts, by_level: Counts, codes: NDArray[np.intp]) -> Floats:
    """From the counts of unordered pairs, the pair ends at each level and each pair's row. A flat window gives 1."""
    occupied = by_level > 0
    sizes = occupied.sum(axis=0, dtype=np.uint8)
    coefficient = np.ones(len(sizes), np.float32)
    for size in range(2, int(sizes.max()) + 1):
        group = np.flatnonzero(sizes == size)
        for start in range(0, len(group), batch := _BATCH_CELLS // size**2):
            voxels = group[start : start + batch]
            matrices = _matrices(counts, codes, occupied, voxels, size)
            coefficient[voxels] = _second_eigenvalue(matrices)
    return coefficient


def _matrices(
    counts: Counts, codes: NDArray[np.intp], occupied: NDArray[np.bool_], voxels: NDArray[np.intp], size: int
) -> Doubles:
    """The symmetric counts among each window's levels, indexed (row, column, window)."""
    levels = np.flatnonzero(occupied.take(voxels, axis=1).T).reshape(-1, size).T - np.arange(len(voxels)) * len(
        occupied
    )
    starts = (codes * counts.shape[1]).ravel()
    matrices = np.empty((size, size, len(voxels)))
    for row in range(size):
        cells = counts.take(starts.take(levels[row] * len(codes) + levels[row:]) + voxels)
        matrices[row, row:] = matrices[row:, row] = cells
        matrices[row, row] *= 2
    return matrices


def _second_eigenvalue(matrices: Doubles) -> Doubles:
    size, _, count = matrices.shape
    if size > _LARGEST_POLYNOMIAL or count < _FEWEST_WINDOWS:
        return _by_lapack(matrices)
    sums = _power_sums(matrices * (1 / matrices.sum(axis=1, keepdims=True)))
    if size == 2:
        return np.abs(sums[0])
    if size == 3:
        return np.asarray((np.abs(sums[0]) + np.sqrt(np.maximum(0, 2 * sums[1] - sums[0] ** 2))) / 2)
    even = len(sums) // 2
    with np.errstate(all="ignore"):
        square, settled = _largest_root(_squared_roots(_polynomial(sums)), sums[2 * even - 1] ** (1 / even))
        eigenvalue = np.sqrt(square)
    eigenvalue[~settled] = _by_lapack(matrices[..., ~settled])
    return eigenvalue


def _by_lapack(matrices: Doubles) -> Doubles:
    scale = matrices.sum(axis=1) ** -0.5
    eigenvalues = np.linalg.eigvalsh((matrices * scale * scale[:, np.newaxis]).transpose(2, 0, 1))
    return np.asarray(np.abs(eigenvalues[:, :-1]).max(axis=1))


def _power_sums(matrices: Doubles) -> list[Doubles]:
    """Σ λᵏ for k from 1, over all the eigenvalues but the 1."""
    powers = [matrices]
    while 2 * len(powers) < len(matrices) - 1:
        powers.append(np.einsum("ijn,jkn->ikn", powers[-1], matrices))
    products = (np.einsum("ijn,jin->n", powers[k // 2 - 1], powers[(k - 1) // 2]) for k in range(2, len(matrices)))
    return [trace - 1 for trace in (np.einsum("iin->n", matrices), *products)]


def _polynomial(sums: list[Doubles]) -> Doubles:
    """Coefficients from the highest power down, by Newton's identities."""
    coefficients, stacked = np.ones((len(sums) + 1, len(sums[0]))), np.stack(sums)
    for k in range(1, len(coefficients)):
        coefficients[k] = np.einsum("in,in->n", coefficients[k - 1 :: -1], stacked[:k]) / -k
    return coefficients


def _squared_roots(coefficients: Doubles) -> Doubles:
    """Graeffe's step: the polynomial whose roots are the squares of this one's."""
    degree = len(coefficients) - 1
    squared = np.square(coefficients)
    squared[1::2] *= -1
    for gap in range(1, degree // 2 + 1):
        products = 2 * coefficients[: -2 * gap] * coefficients[2 * gap :]
        products[1::2] *= -1
        squared[gap:-gap] += products
    return squared


def _largest_root(coefficients: Doubles, root: Doubles) -> tuple[Doubles, NDArray[np.bool_]]:
    """Descend from a bound above all the roots, and say where that has settled."""
    degree = len(coefficients) - 1
    for _ in range(_STEPS):
        value, slope, bend = root + coefficients[1], np.ones_like(root), np.zeros_like(root)
        for coefficient in coefficients[2:]:
            bend *= root
            bend += slope
            slope *= root
            slope += value
            value *= root
            value += coefficient
        spread = np.sqrt(np.maximum(0, (degree - 1) * ((degree - 1) * slope**2 - 2 * degree * value * bend)))
        step = degree * value / (slope + spread)
        root = root - step
    return root, (np.abs(step) < _TOLERANCE * root) & (root > 1e-3)
