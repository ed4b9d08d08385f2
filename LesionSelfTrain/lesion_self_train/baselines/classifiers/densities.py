"""Where a class's rows lie: as a mixture of Gaussians, or as a kernel density."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi
from sklearn.mixture import GaussianMixture

from ...image.volume import Floats
from .budget import fitted_within_budget

_NOISE = 0.02  # of the crop's intensity range: the narrowest that a tissue may be
_BINS = 32
_KERNELS = ((1.0, 1.0), (8.0, 0.01))  # width in bins, and weight; the wide one decides colours far from any seed


def mixture(rows: Floats, components: int) -> GaussianMixture:
    """Fitted by expectation maximisation (Dempster, Laird and Rubin, 1977)."""
    components = min(components, len(np.unique(rows, axis=0)))
    untrained = GaussianMixture(components, reg_covar=_NOISE**2, max_iter=50, random_state=0)
    return fitted_within_budget(untrained, rows if len(rows) > 1 else rows.repeat(2, axis=0))


def squared_distance(rows: Floats, tissues: GaussianMixture) -> NDArray[np.floating]:
    """Mahalanobis's, to the nearest component: minₖ (x - μₖ)ᵀ Σₖ⁻¹ (x - μₖ)."""
    components = zip(tissues.means_, tissues.precisions_cholesky_, strict=True)
    return np.asarray(np.min([np.square((rows - mean) @ root).sum(axis=1) for mean, root in components], axis=0))


def kernel_density(rows: Floats, chosen: NDArray[np.bool_]) -> NDArray[np.floating]:
    """At every row, Parzen's estimate of the chosen rows' density. Rows have at most three columns, within 0..1."""
    bins = (rows * _BINS).astype(int).clip(0, _BINS - 1).T
    shares = np.zeros((_BINS,) * len(bins))
    np.add.at(shares, tuple(bins[:, chosen]), 1 / np.count_nonzero(chosen))
    density = np.sum([weight * ndi.gaussian_filter(shares, width) for width, weight in _KERNELS], axis=0)
    return np.asarray(density[tuple(bins)])
