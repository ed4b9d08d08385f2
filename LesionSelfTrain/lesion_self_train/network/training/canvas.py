"""Random numbers, fields and shapes for a batch of synthetic images.

A random number is drawn for each image of the batch, and shaped so that it broadcasts over the image.
"""

from collections.abc import Sequence
from math import log

import torch
from torch import Tensor

type Value = Tensor | float


class Canvas:
    """Scene coordinates on a batch of grids: `x[axis]` is 0 at `origin` and grows by 1 every `scale` voxels."""

    def __init__(self, count: int, shape: Sequence[int], device: torch.device) -> None:
        self.count, self.shape, self.device = count, tuple(shape), device
        self.axes = range(len(shape))
        self.space = tuple(axis + 1 for axis in self.axes)
        self.index = [self._range(size).reshape(-1, *[1] * (len(shape) - 1 - axis)) for axis, size in enumerate(shape)]

    def place(self, origin: Sequence[Tensor], scale: Sequence[Tensor]) -> None:
        self.scale = list(scale)
        self.x = [(index - at) / step for index, at, step in zip(self.index, origin, scale, strict=True)]
        self.pixel = 1 / torch.stack(self.scale[-2:]).mean(0)

    def uniform(self, low: Value = 0, high: Value = 1) -> Tensor:
        return low + (high - low) * torch.rand(self.count, *[1] * len(self.shape), device=self.device)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(log(low), log(high)).exp()

    def normal(self, deviation: Value = 1) -> Tensor:
        return deviation * torch.randn(self.count, *[1] * len(self.shape), device=self.device)

    def chance(self, probability: Value) -> Tensor:
        return self.uniform() < probability

    def either(self, probability: Value, first: Value, second: Value) -> Tensor:
        return torch.where(self.chance(probability), first, second)

    def direction(self, length: Value = 1) -> list[Tensor]:
        vector = torch.stack([self.normal() for _ in self.axes])
        return list(length * vector / vector.norm(dim=0))

    def noise(self) -> Tensor:
        return torch.randn(self.count, *self.shape, device=self.device)

    def field(self, sigma: Value, stretch: Sequence[Value] | None = None) -> Tensor:
        """White noise blurred by `sigma` scene units, times `stretch` on each axis, with a variance of 1."""
        matrices = []
        for size, scale, factor in zip(self.shape, self.scale, stretch or [1] * len(self.shape), strict=True):
            width = (sigma * factor * scale).reshape(-1, 1, 1).clip(min=0.3)
            index = self._range(size) - size / 2
            # Under a wide blur the noise's lattice is wider too, so that it reaches beyond the grid.
            weights = _gaussian(index[:, None] - index * (width / 1.5).clip(min=1), width)
            matrices.append(weights / weights.norm(dim=2, keepdim=True))
        return along_axes(self.noise(), matrices)

    def fractal(self, coarsest: Value, octaves: int = 3, stretch: Sequence[Value] | None = None) -> Tensor:
        """A sum of ever finer fields, with a random spectrum and a variance of 1."""
        decay = self.uniform(0.35, 0.95)
        weights = torch.stack([decay**octave * self.uniform(0.4, 1) for octave in range(octaves)])
        total = torch.zeros((), device=self.device)
        for octave, weight in enumerate(weights / weights.norm(dim=0)):
            total = total.addcmul(weight, self.field(coarsest / 2.4**octave, stretch))
        return total

    def blurred(self, values: Tensor, sigmas: Sequence[Tensor]) -> Tensor:
        """A Gaussian blur, with a sigma in voxels for each axis."""
        matrices = []
        for size, sigma in zip(self.shape, sigmas, strict=True):
            weights = _gaussian(self._range(size)[:, None] - self._range(size), sigma.reshape(-1, 1, 1).clip(min=0.05))
            matrices.append(weights / weights.sum(2, keepdim=True))
        return along_axes(values, matrices)

    def ellipsoid(self, centre: Sequence[Value], radius: Value, elongation: Value = 0.2) -> Tensor:
        """About the depth below the surface of a random ellipsoid; negative outside it."""
        offsets = [x - at for x, at in zip(self.x, centre, strict=True)]
        rows = [
            sum((self.normal(elongation) + (row == axis)) * offset for axis, offset in enumerate(offsets))
            for row in self.axes
        ]
        return radius - torch.stack(rows).norm(dim=0)

    def inside(self, depth: Tensor, softness: Value = 0) -> Tensor:
        """How much of each voxel lies at a positive depth."""
        return torch.sigmoid(depth / (softness + 0.25 * self.pixel))

    def ridge(self, distance: Tensor, width: Value) -> Tensor:
        """1 where the distance is 0. One thinner than a voxel is fainter instead."""
        drawn = (width**2 + (0.4 * self.pixel) ** 2) ** 0.5
        return _gaussian(distance, drawn) * (width / drawn)

    def _range(self, size: int) -> Tensor:
        return torch.arange(size, dtype=torch.float32, device=self.device)


def along_axes(values: Tensor, matrices: Sequence[Tensor]) -> Tensor:
    """Apply a matrix, indexed (batch, new, old), to each axis of each image."""
    for matrix in matrices:  # each product moves the first axis to the end
        values = (values.flatten(2).mT @ matrix.mT).reshape(len(values), *values.shape[2:], -1)
    return values


def _gaussian(distance: Tensor, sigma: Tensor) -> Tensor:
    return torch.exp(-0.5 * (distance / sigma) ** 2)
