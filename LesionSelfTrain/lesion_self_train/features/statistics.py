"""Six statistics of intensities, as in the IBSI reference manual, arXiv:1612.07003, and their maps."""

from math import prod

import numpy as np

from .windows import Maps, Reals, Windows

_BATCH_VALUES = 2**20
_TINY = np.finfo(np.float32).tiny


def statistics(windows: Windows) -> Maps:
    """With mₖ = mean((x - mean)ᵏ): variance m₂, skewness m₃ / m₂^1.5 and kurtosis m₄ / m₂² - 3, both 0 if m₂ is.

    The absolute deviation is mean(|x - mean|).
    """
    values, present = windows.members(windows.values), windows.members(windows.present.astype(np.float32))
    centre, count = windows.values[windows.centre :][: windows.corners], np.maximum(windows.voxels, 1, dtype=np.float32)
    moments = np.empty((5, windows.corners), np.float32)
    for start in range(0, windows.corners, size := _BATCH_VALUES // prod(windows.extent)):
        batch = slice(start, start + size)
        # Differences from the centre voxel are exactly zero in a flat window, however bright it is.
        deviations = np.subtract(values[..., batch], centre[batch], order="C")
        moments[:, batch] = _moments(deviations, present[..., batch], count[batch])
    return ((name, windows.per_voxel(flat)) for name, flat in _features(centre, *moments).items())


def lesion_statistics(values: Reals) -> dict[str, Reals]:
    """The same of one set of values."""
    column = values[:, np.newaxis]
    return _features(values[:1], *_moments(column - values[0], np.ones(1), np.array([len(values)])))


def _features(centre: Reals, *moments: Reals) -> dict[str, Reals]:
    mean, absolute, second, third, fourth = moments
    varies = second > 0
    second += ~varies
    spread = np.sqrt(second)
    deviation = spread * absolute
    return {
        "mean": centre + mean,
        "skewness": third / (second * spread),
        "absolute_deviation": absolute,
        "variance": np.square(deviation),
        "kurtosis": (fourth / np.square(second) - 3) * varies,
        "standard_deviation": deviation,
    }


def _moments(values: Reals, present: Reals, count: Reals) -> tuple[Reals, ...]:
    """The mean and the absolute deviation, then m₂ to m₄ in units of the latter, which keeps them within float32."""
    rows = values.reshape(-1, len(count))
    ones = np.ones(len(rows), rows.dtype)  # a product with them is thrice as quick as `sum`
    values *= present
    mean = ones @ rows / count
    rows -= mean
    values *= present
    powers = np.abs(rows)
    absolute = ones @ powers / count
    rows *= 1 / np.maximum(absolute, _TINY)
    np.square(rows, out=powers)
    sums = ones @ powers, np.einsum("kn,kn->n", powers, rows), np.einsum("kn,kn->n", powers, powers)
    return mean, absolute, *(each / count for each in sums)
