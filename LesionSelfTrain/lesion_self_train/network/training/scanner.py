"""Turn a scene into voxels as a scanner would, and resample them as the engine does."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .canvas import Canvas, along_axes


class Scanner:
    """A lattice of image voxels, whose size on each axis is `voxel` of the canvas's."""

    def __init__(self, c: Canvas, voxel: Sequence[Tensor]) -> None:
        self._canvas, self._voxel = c, voxel
        self._average, self._interpolate = [], []
        for index, size in zip(c.index, voxel, strict=True):
            step, index = size.reshape(-1, 1, 1).clip(min=1), index.flatten()
            centres = (index[:, None] - c.uniform().reshape(-1, 1, 1) * (step > 1)) * step
            distance = (centres.clip(max=len(index) - 1 + step) - index).abs()
            overlap = ((step + 1) / 2 - distance).clip(0, 1) + 1e-6 * torch.softmax(-distance, 2)
            tent = (1 - (centres - index).abs() / step).clip(min=0).mT + 1e-9
            self._average.append(overlap / overlap.sum(2, keepdim=True))
            self._interpolate.append(tent / tent.sum(2, keepdim=True))

    def image(self, scene: Tensor, noise: Tensor, spread: Tensor) -> Tensor:
        """`spread` is the sigma of the point spread, in image voxels."""
        c = self._canvas
        in_plane = self._voxel[-1]
        voxels = along_axes(
            c.blurred(scene, [spread * size.minimum(1.5 * in_plane) for size in self._voxel]), self._average
        )
        grain = c.blurred(c.noise(), [c.uniform(0, 0.8)] * len(c.shape))
        grain = grain / grain.std(c.space, keepdim=True)
        return along_axes(voxels + noise * in_plane.clip(0.3, 1) * grain, self._interpolate)

    def mask(self, share: Tensor, level: Tensor | float = 0.5) -> Tensor:
        """Whole voxels, those that `share` fills beyond `level`."""
        return along_axes((along_axes(share, self._average) > level).float(), self._interpolate)
