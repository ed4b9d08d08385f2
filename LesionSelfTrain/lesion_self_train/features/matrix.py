"""A crop's texture as a table with a row for each voxel, in bounded memory."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..crop.crop import Crop
from ..image.grid import Box, box_corners, box_shape
from ..image.tiles import grouped_by_tile
from ..image.volume import Floats, Indices
from ..progress import Progress, silent
from ..threads import for_each
from .names import TEXTURE_FEATURES
from .texture import Texture

_KEPT_VALUES = 2**26  # a larger table is computed anew for each pass
_TILE_VALUES = 2**22  # Cancel waits until a tile is classified


class TextureMatrix:
    """Columns are the named features of the first channel, then those of the second, and so on."""

    def __init__(
        self, crop: Crop, names: Sequence[str] = TEXTURE_FEATURES, channels: Sequence[int] | None = None
    ) -> None:
        self._crop, self._names = crop, tuple(names)
        self._channels = tuple(range(len(crop.channels)) if channels is None else channels)
        self._textures = [Texture(crop.channels[index], self._names, crop.settings) for index in self._channels]
        self.columns = len(self._textures) * len(names)
        self._tiles = self._textures[0].tiles(_TILE_VALUES // max(1, self.columns))

    def rows(self, voxels: Indices, progress: Progress = silent) -> Floats:
        """The rows of the voxels with these flat indices. Tiles that hold none of them are not computed."""
        shape = self._crop.grid.shape
        rows = np.empty((len(voxels), self.columns), np.float32)

        def gather(group: tuple[Box, Indices]) -> None:
            box, here = group
            positions = np.unravel_index(voxels[here], shape) - box_corners(box)[0][:, np.newaxis]
            rows[here] = self._tile(box)[:, *positions].T

        groups = grouped_by_tile(voxels, self._tiles, shape)
        for_each(gather, groups, self._crop.settings.threads, progress, "Computing texture")
        return rows

    def map(self, predict: Callable[[Floats], ArrayLike], progress: Progress = silent) -> Floats:
        """One value for each voxel, from a function of rows."""
        values = np.empty(self._crop.grid.shape, np.float32)

        def fill(box: Box) -> None:
            values[box] = np.reshape(predict(self._tile(box).reshape(self.columns, -1).T), box_shape(box))

        for_each(fill, self._tiles, self._crop.settings.threads, progress, "Classifying")
        return values

    def _tile(self, box: Box) -> Floats:
        def compute() -> Floats:
            maps = np.empty((len(self._textures), len(self._names), *box_shape(box)), np.float32)
            for texture, channel_maps in zip(self._textures, maps, strict=True):
                texture.fill(box, channel_maps)
            return maps.reshape(self.columns, *box_shape(box))

        if self.columns * self._crop.inside.size > _KEPT_VALUES:
            return compute()
        settings = self._crop.settings
        key = "texture", self._names, self._channels, box, settings.window, settings.levels, settings.window_3d
        return self._crop.cache.get(key, compute)
