"""Two exams in one space and on one scale of intensities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi

from ..image.grid import Grid, dimensions, transformed, widened
from ..image.resample import values_on
from ..image.volume import Volume

Doubles = NDArray[np.float64]

_SAMPLE = 50_000  # voxels
_COVERED = 0.9
_TAILS = (2, 98)


@dataclass(frozen=True, eq=False)
class Exam:
    """One day's channels. (value - low) / span puts each on the scale that it shares with the other exam's."""

    channels: Sequence[Volume]
    low: Doubles
    span: Doubles

    @property
    def grid(self) -> Grid:
        return self.channels[0].grid

    def covers(self, mask: Volume) -> bool:
        """Whether nearly all of the mask lies within the images."""
        voxels = np.argwhere(mask.array)
        points = mask.grid.world_points(voxels[:: 1 + len(voxels) // _SAMPLE])
        return bool(np.isfinite(values_at(points, self.channels[0], order=0)).mean() >= _COVERED)

    def values_on(self, grid: Grid) -> Doubles:
        """Indexed (slice, row, column, channel); NaN outside the images."""
        return (np.stack([values_on(grid, channel) for channel in self.channels], axis=-1) - self.low) / self.span

    def weighted_on(self, grid: Grid, weights: Doubles) -> Volume:
        """One image from the channels. Those on one grid are added first, since interpolating takes the time."""
        total = np.full(grid.shape, -weights @ (self.low / self.span), np.float32)
        pairs = zip(self.channels, (weights / self.span).astype(np.float32), strict=True)
        for _, group in groupby(pairs, lambda pair: (pair[0].grid.shape, pair[0].grid.to_world.tobytes())):
            channels, factors = zip(*group, strict=True)
            box = widened(channels[0].grid.box_around(grid), 1, channels[0].grid)
            added = sum(factor * channel.array[box] for channel, factor in zip(channels, factors, strict=True))
            total += values_on(grid, Volume(np.asarray(added), channels[0].grid.cropped(box)))
        return Volume(total, grid)


def on_one_scale(earlier: Sequence[Volume], later: Sequence[Volume]) -> tuple[Exam, Exam]:
    """MRI has no fixed scale, so each channel's range is matched over the anatomy that both aligned exams show.

    If the exams have different numbers of channels, only their first ones are known to correspond.
    """
    count, grid = len(later) if len(earlier) == len(later) else 1, later[0].grid
    step = max(1, int((np.prod(grid.shape) / _SAMPLE) ** (1 / dimensions(grid.shape))))
    points = grid.world_points(np.mgrid[tuple(slice(0, size, step) for size in grid.shape)].reshape(3, -1).T)
    samples = np.array([values_at(points, channel, order=0) for channel in (*earlier[:count], *later[:count])])
    samples = samples[:, np.isfinite(samples).all(axis=0)]
    low, high = np.percentile(samples, _TAILS, axis=1) if samples.size else np.zeros((2, 2 * count))
    span = np.where(high > low, high - low, 1)
    return Exam(earlier[:count], low[:count], span[:count]), Exam(later[:count], low[count:], span[count:])


def values_at(points: Doubles, volume: Volume, order: int = 1) -> Doubles:
    """At points in the world; NaN outside the volume."""
    indices = transformed(np.linalg.inv(volume.grid.to_world).astype(np.float64), points)
    values = ndi.map_coordinates(volume.array, indices.T, np.float64, order, "nearest")
    inside = ((indices > -0.5) & (indices < np.subtract(volume.grid.shape, 0.5))).all(axis=1)
    return np.where(inside, values, np.nan)
