"""Put intensities on a scale that does not depend on the scanner."""

import numpy as np

from .grid import dimensions
from .volume import Floats

_SAMPLE = 50_000
_TAIL_PERCENT = 0.5
_PADDING_GAP = 0.25  # of the range of the real values


def sample_of(values: Floats) -> Floats:
    """The finite values on a lattice of about `_SAMPLE` voxels."""
    step = max(1, int((values.size / _SAMPLE) ** (1 / dimensions(values.shape))))
    sample = values[(slice(None, None, step),) * values.ndim]
    return sample[np.isfinite(sample)]


def robust_range(values: Floats) -> tuple[float, float]:
    """The range without its outliers, or with them if nothing else varies."""
    sample = np.sort(sample_of(values))  # quicker than the search that `percentile` would make
    low, high = np.percentile(sample, [_TAIL_PERCENT, 100 - _TAIL_PERCENT]) if sample.size else (0, 0)
    if low == high and (finite := values[np.isfinite(values)]).size:
        low, high = finite.min(), finite.max()
    return float(low), float(high)


def fill_missing(values: Floats) -> None:
    """Give NaN, infinite and padding voxels the lowest real value, in place."""
    sample = sample_of(values)
    if not sample.size:
        values[~np.isfinite(values)] = 0
        return
    floor = sample.min()
    real = sample[sample > floor]
    # Scanners pad with one negative value far below the rest.
    if floor < 0 and real.size and 0 < _PADDING_GAP * np.ptp(real) < real.min() - floor:
        floor = real.min()
        np.maximum(values, floor, out=values)
    values[~np.isfinite(values)] = floor


def normalise(values: Floats, robust: bool) -> bool:
    """Map the range to 0..1 in place, and say whether the values vary at all."""
    low, high = robust_range(values) if robust else (float(values.min()), float(values.max()))
    values -= low
    if high > low:
        values /= high - low
    return high > low
