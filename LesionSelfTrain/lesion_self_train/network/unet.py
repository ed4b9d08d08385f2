"""A residual U-Net (Ronneberger et al., 2015) for 2D and 3D, written once for NumPy and PyTorch.

Arrays are indexed (batch, *space, channel). Every layer is a matrix and a bias, so that the two libraries differ only
in how they convolve. The first layer already halves the resolution, which makes a pass cheap enough for a CPU; the
last two see the inputs again at full resolution.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

type Array = Any  # NumPy's or PyTorch's
type Weights = Mapping[str, Array]

_HEAD_WIDTH = 8


class Backend(NamedTuple):
    """An array library, and its zero-padded convolution with a kernel of (3^d * channels in, channels out)."""

    xp: ModuleType
    convolve: Callable[[Array, Array], Array]


def _convolve(values: NDArray[np.float32], kernel: NDArray[np.float32]) -> NDArray[np.float32]:
    """In the flattened, padded array each neighbour lies at a fixed offset, so a kernel row is one matrix product."""
    batch, *space, channels = values.shape
    padded = np.zeros((batch, *(size + 2 for size in space), channels), np.float32)
    padded[:, *(slice(1, -1),) * len(space)] = values
    rows = np.ascontiguousarray(sliding_window_view(padded.ravel(), 3 * channels)[::channels])
    strides = np.array(padded.strides[1:-2]) // padded.strides[-2]
    offsets = np.array(list(product(range(3), repeat=len(strides)))) @ strides
    length = len(rows) - offsets[-1]
    result = np.empty((len(rows) + 2, kernel.shape[1]), np.float32)
    first, *others = kernel.reshape(len(offsets), 3 * channels, -1)
    np.matmul(rows[:length], first, out=result[:length])
    for offset, part in zip(offsets[1:], others, strict=True):
        result[:length] += rows[offset : offset + length] @ part
    return result.reshape(*padded.shape[:-1], -1)[:, *map(slice, space)]


NUMPY = Backend(np, _convolve)


@dataclass(frozen=True)
class UNet:
    """The architecture. Each side of an input must be a multiple of `stride`."""

    dimensions: int
    inputs: int
    widths: tuple[int, ...]  # channels at 1/2, 1/4, ... of the resolution
    depths: tuple[int, ...]  # residual blocks on the way down; the way up has one at each level

    @property
    def stride(self) -> int:
        return 1 << len(self.widths)

    def layers(self) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each matrix's name and shape. Its bias is `name.bias`."""
        cell, kernel = 2**self.dimensions, 3**self.dimensions
        for level, (width, depth) in enumerate(zip(self.widths, self.depths, strict=True)):
            yield f"down{level}", (cell * (self.widths[level - 1] if level else self.inputs), width)
            yield f"up{level}", (width, cell * (self.widths[level - 1] if level else _HEAD_WIDTH))
            for block in range(depth + (level < len(self.widths) - 1)):
                yield f"block{level}.{block}.convolution", (kernel * width, width)
                yield f"block{level}.{block}.projection", (width, width)
        yield "skip", (self.inputs, _HEAD_WIDTH)
        yield "output", (_HEAD_WIDTH, 1)

    def __call__(self, weights: Weights, inputs: Array, backend: Backend = NUMPY) -> Array:
        """The logit of lesion, indexed (batch, *space)."""

        def linear(name: str, x: Array) -> Array:
            rows = x.reshape(-1, x.shape[-1]) @ weights[name] + weights[f"{name}.bias"]
            return rows.reshape(*x.shape[:-1], -1)

        def block(name: str, x: Array) -> Array:
            hidden = backend.convolve(x, weights[f"{name}.convolution"]) + weights[f"{name}.convolution.bias"]
            return x + linear(f"{name}.projection", hidden.clip(min=0))

        x, skips = inputs, []
        for level, depth in enumerate(self.depths):
            x = linear(f"down{level}", _space_to_depth(x, backend.xp))
            for number in range(depth):
                x = block(f"block{level}.{number}", x)
            skips.append(x)
        for level in reversed(range(len(self.depths) - 1)):
            x = skips[level] + _depth_to_space(linear(f"up{level + 1}", x), backend.xp)
            x = block(f"block{level}.{self.depths[level]}", x)
        x = linear("skip", inputs) + _depth_to_space(linear("up0", x), backend.xp)
        return linear("output", x.clip(min=0))[..., 0]

    def of_any_size(self, weights: Weights, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """The logit in NumPy, for inputs whose sides need not be multiples of `stride`."""
        space = inputs.shape[1:-1]
        padded = np.pad(inputs, [(0, 0), *((0, -size % self.stride) for size in space), (0, 0)], "edge")
        return np.asarray(self(weights, padded)[:, *map(slice, space)])


def _space_to_depth(x: Array, xp: ModuleType) -> Array:
    """Halve each side, and stack the voxels of a cell as channels."""
    batch, *space, channels = x.shape
    halves, count = [size // 2 for size in space], len(space)
    cells = x.reshape(batch, *(side for half in halves for side in (half, 2)), channels)
    cells = xp.moveaxis(cells, tuple(range(2, 2 * count + 1, 2)), tuple(range(count + 1, 2 * count + 1)))
    return cells.reshape(batch, *halves, -1)


def _depth_to_space(x: Array, xp: ModuleType) -> Array:
    batch, *space, channels = x.shape
    cell, count = [2] * len(space), len(space)
    cells = x.reshape(batch, *space, *cell, channels // prod(cell))
    cells = xp.moveaxis(cells, tuple(range(count + 1, 2 * count + 1)), tuple(range(2, 2 * count + 1, 2)))
    return cells.reshape(batch, *(2 * size for size in space), -1)
