"""A region's texture as a table with a row for each voxel, in bounded memory."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..grid import Box, box_corners, box_shape
from ..prepare.region import Region
from ..progress import Progress, silent
from ..threads import in_threads
from ..volume import Floats
from .names import TEXTURE_FEATURES
from .texture import Texture

_KEPT_VALUES = 2**27  # a larger table is computed anew for each pass


class TextureTable:
    """Columns are the named features of the first channel, then those of the second, and so on."""

    def __init__(self, region: Region, names: Sequence[str] = TEXTURE_FEATURES) -> None:
        self._region, self._names = region, tuple(names)
        self._textures = [Texture(channel, self._names, region.settings) for channel in region.channels]
        self.columns = len(self._textures) * len(names)

    def rows(self, voxels: NDArray[np.intp], progress: Progress = silent) -> Floats:
        """The rows of the voxels with these flat indices."""
        positions = np.column_stack(np.unravel_index(voxels, self._region.grid.shape))
        rows = np.empty((len(voxels), self.columns), np.float32)

        def gather(box: Box) -> None:
            start, stop = box_corners(box)
            here = np.flatnonzero(((positions >= start) & (positions < stop)).all(axis=1))
            if here.size:
                rows[here] = self._tile(box)[:, *(positions[here] - start).T].T

        self._for_each_tile(gather, progress, "Computing texture")
        return rows

    def map(self, predict: Callable[[Floats], ArrayLike], progress: Progress = silent) -> Floats:
        """One value for each voxel, from a function of rows."""
        values = np.empty(self._region.grid.shape, np.float32)

        def fill(box: Box) -> None:
            values[box] = np.reshape(predict(self._tile(box).reshape(self.columns, -1).T), box_shape(box))

        self._for_each_tile(fill, progress, "Classifying")
        return values

    def _for_each_tile(self, work: Callable[[Box], None], progress: Progress, step: str) -> None:
        boxes = self._textures[0].tiles()
        for done, _ in enumerate(in_threads(work, boxes, self._region.settings.threads), start=1):
            progress(done / len(boxes), step)

    def _tile(self, box: Box) -> Floats:
        def compute() -> Floats:
            maps = np.empty((len(self._textures), len(self._names), *box_shape(box)), np.float32)
            for texture, channel_maps in zip(self._textures, maps, strict=True):
                texture.fill(box, channel_maps)
            return maps.reshape(self.columns, *box_shape(box))

        if self.columns * self._region.inside.size > _KEPT_VALUES:
            return compute()
        return self._region.kept(("texture", self._names, *(span.start for span in box)), compute)
