"""How a lesion takes up contrast agent and loses it again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..image.volume import Image, Volume
from .lesions import Lesion, mean_intensity


@dataclass(frozen=True)
class Enhancement:
    """All in percent, and NaN where the pre-contrast signal is not positive."""

    curve: tuple[float, ...]  # each phase's rise over the first
    peak: float
    wash_out: float  # the share of the peak's signal that is gone in the last phase; 0 if it is still rising


def measure_enhancement(lesion: Lesion, phases: Sequence[Image]) -> Enhancement:
    """The course of the lesion's mean signal. `phases` are in time order, the pre-contrast one first."""
    signal = np.array([mean_intensity(lesion.mask, Volume.of(phase)) for phase in phases])
    ratio = signal / (signal[0] if signal[0] > 0 else np.nan)
    return Enhancement(
        curve=tuple((100 * (ratio - 1)).tolist()),
        peak=float(100 * (ratio.max() - 1)),
        wash_out=float(100 * (1 - ratio[-1] / ratio.max())),
    )
