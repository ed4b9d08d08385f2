"""The six statistics of a window's intensities."""

from itertools import product

import numpy as np

from ..volume import Floats
from .windows import Windows


def statistics(windows: Windows) -> dict[str, Floats]:
    """With mₖ = mean((x - mean)ᵏ): variance m₂, skewness m₃ / m₂^1.5 and kurtosis m₄ / m₂² - 3, both 0 if m₂ is.

    The absolute deviation is mean(|x - mean|).
    """
    values, length = windows.values, windows.length
    present = None if windows.present.all() else windows.present.astype(np.float32)
    members = [slice(start, start + length) for start in map(windows.offset, product(*map(range, windows.extent)))]
    centre = values[windows.centre : windows.centre + length]
    count = len(members) if present is None else np.maximum(1, sum(present[member] for member in members))
    mean, absolute, second, third, fourth, deviation, square = np.zeros((7, length), np.float32)
    for member in members:
        # Differences from the centre voxel are exactly zero in a flat window, however bright it is.
        np.subtract(values[member], centre, out=deviation)
        if present is not None:
            deviation *= present[member]
        mean += deviation
        absolute += np.abs(deviation, out=deviation)
    mean /= count
    unit = np.maximum(absolute, np.finfo(np.float32).tiny) / count  # keeps fourth powers within float32
    scale = 1 / np.maximum(unit, np.finfo(np.float32).tiny)
    absolute[:] = 0
    for member in members:
        np.subtract(values[member], centre, out=deviation)
        deviation -= mean
        if present is not None:
            deviation *= present[member]
        deviation *= scale
        second += np.square(deviation, out=square)
        absolute += np.abs(deviation)
        third += np.multiply(deviation, square, out=deviation)
        fourth += np.square(square, out=square)
    varies = second > 0
    variance = np.where(varies, second / count, np.float32(1))
    spread = np.sqrt(variance)
    maps = {
        "mean": centre + mean,
        "skewness": third / (count * variance * spread),
        "absolute_deviation": absolute * unit / count,
        "variance": np.square(spread * unit) * varies,
        "kurtosis": (fourth / (count * variance * variance) - 3) * varies,
        "standard_deviation": spread * unit * varies,
    }
    return {name: windows.per_voxel(flat) for name, flat in maps.items()}
