"""How a lesion takes up contrast agent and loses it again, voxel by voxel.

S₀, S₁ and S₂ are the signal before contrast, in the first phase after it, and in the last. The definitions are those
of the I-SPY trials' functional tumour volume and of the BI-RADS lexicon; docs/measurements.md gives the sources.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi

from ..image.grid import box_shape
from ..image.phases import Phases
from ..image.resample import labels_on, values_on
from ..image.volume import Volume

Doubles = NDArray[np.float64]

ENHANCING = 50  # percent of early enhancement, below which a voxel has no curve type
FUNCTIONAL = 70  # percent of early enhancement, from which a voxel counts in the functional tumour volume
PLATEAU = 10  # percent of S₁, within which S₂ counts as unchanged
_HOT_SPOT = 3  # voxels across


class CurveType(IntEnum):
    """The course of the signal after its early rise."""

    PERSISTENT = 1
    PLATEAU = 2
    WASH_OUT = 3

    @property
    def title(self) -> str:
        return self.name.lower().replace("_", "-")


@dataclass(frozen=True)
class Kinetics:
    """In percent, but for the ratio. What is undefined, or needs a third phase where there are two, is NaN or None."""

    curve: tuple[float, ...]  # the rise of the lesion's mean signal over S₀, in each phase
    early_enhancement: float  # the voxels' median of 100 (S₁ - S₀) / S₀
    signal_enhancement_ratio: float  # the enhancing voxels' median of (S₁ - S₀) / (S₂ - S₀)
    enhancing: float  # the share of the voxels that have a curve type
    shares: tuple[float, ...]  # of those, by `CurveType`
    functional: Volume  # a mask of the functional tumour volume
    hot_spot_curve: tuple[float, ...]
    hot_spot_type: CurveType | None

    @property
    def peak_enhancement(self) -> float:
        return float(np.max(self.curve))

    @property
    def wash_out(self) -> float:
        """The share of the mean signal's peak that is gone in the last phase; 0 if it is still rising."""
        return 100 * (self.peak_enhancement - self.curve[-1]) / (100 + self.peak_enhancement)


def measure_kinetics(mask: Volume, phases: Phases) -> Kinetics | None:
    """Over the leading phase's voxels in the mask whose S₀ is positive. None if there is no such voxel."""
    inside, signals = _signals(mask, phases)
    if not inside.array.any():
        return None
    voxels = signals[:, inside.array]
    before, early, late = voxels[[0, 1, -1]]
    enhancement, types = _rise(before, early), _curve_types(voxels)
    enhancing = enhancement >= ENHANCING
    with np.errstate(divide="ignore", invalid="ignore"):
        # A voxel that falls back to S₀ or below has washed out more than any other.
        ratios = ((early - before) / (late - before).clip(0))[enhancing]
        shares = 100 * np.bincount(types, minlength=4)[1:] / np.count_nonzero(types)
    functional = inside.array.copy()
    functional[inside.array] = (enhancement >= FUNCTIONAL) & (late >= before)
    hot_spot = _hot_spot(signals, inside)
    hot_spot_type = int(_curve_types(hot_spot[:, np.newaxis])[0])
    return Kinetics(
        curve=_curve(voxels.sum(axis=1)),
        early_enhancement=float(np.median(enhancement)),
        signal_enhancement_ratio=float(np.median(ratios)) if ratios.size and len(voxels) > 2 else np.nan,
        enhancing=float(100 * enhancing.mean()),
        shares=tuple(shares.tolist()),
        functional=Volume(functional, inside.grid),
        hot_spot_curve=_curve(hot_spot),
        hot_spot_type=CurveType(hot_spot_type) if hot_spot_type else None,
    )


def kinetic_classes(mask: Volume, phases: Phases) -> Volume:
    """Each voxel's `CurveType` in the mask, or 0, on a part of the leading phase's grid."""
    inside, signals = _signals(mask, phases)
    classes = np.zeros(inside.grid.shape, np.uint8)
    classes[inside.array] = _curve_types(signals[:, inside.array])
    return Volume(classes, inside.grid)


def _signals(mask: Volume, phases: Phases) -> tuple[Volume, Doubles]:
    """The usable voxels around the mask, and their signals indexed (phase, slice, row, column); 0 elsewhere."""
    box = phases.leading.grid.box_around(mask.grid)
    grid = mask.grid if 0 in box_shape(box) else phases.leading.grid.cropped(box)
    signals = np.array([values_on(grid, phase) for phase in phases.images], np.float64)
    inside = (labels_on(grid, mask) != 0) & np.isfinite(signals).all(axis=0) & (signals[0] > 0)
    return Volume(inside, grid), np.where(inside, signals, 0)


def _rise(first: Doubles, second: Doubles) -> Doubles:
    return 100 * (second - first) / first


def _curve(signal: Doubles) -> tuple[float, ...]:
    return tuple(_rise(signal[0], signal).tolist())


def _curve_types(signals: Doubles) -> NDArray[np.uint8]:
    """Persistent if S₂ is over 10 % above S₁, wash-out if it is over 10 % below, or else plateau."""
    before, early, late = signals[[0, 1, -1]]
    change = 100 * (late - early)
    cases: Sequence[NDArray[np.bool_]] = [
        (_rise(before, early) < ENHANCING) | (len(signals) < 3),
        change > PLATEAU * early,
        change < -PLATEAU * early,
    ]
    return np.select(cases, [0, CurveType.PERSISTENT, CurveType.WASH_OUT], CurveType.PLATEAU).astype(np.uint8)


def _hot_spot(signals: Doubles, inside: Volume) -> Doubles:
    """The summed signal of the lesion's voxels in the small cube whose early enhancement is greatest.

    Cubes that hold under half as many of them as the fullest are passed over, since noise would decide among those.
    """
    count, before, early = (_cube_sums(each)[inside.array] for each in (inside.array * 1.0, signals[0], signals[1]))
    best = np.where(2 * count >= count.max(), early / before, -np.inf).argmax()
    centre = np.argwhere(inside.array)[best]
    cube = tuple(slice(max(0, index - _HOT_SPOT // 2), index + _HOT_SPOT // 2 + 1) for index in centre)
    return np.asarray(signals[:, *cube].sum(axis=(1, 2, 3)))


def _cube_sums(values: Doubles) -> Doubles:
    for axis in range(3):
        values = ndi.correlate1d(values, np.ones(_HOT_SPOT), axis, mode="constant")
    return values
