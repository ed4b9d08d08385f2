"""Texture features for every voxel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..image.grid import Box, Grid, Shape, box_shape, widened, within
from ..image.intensity import robust_range
from ..image.resample import in_standard_order
from ..image.tiles import tiles
from ..image.volume import Floats, Image, Volume
from ..progress import Progress, silent
from ..settings import Settings
from ..threads import for_each, single_threaded_blas
from .cooccurrence import cooccurrence
from .memory import empty_maps
from .names import COOCCURRENCE, RUN_LENGTH, STATISTICS, TEXTURE_FEATURES
from .run_length import run_length
from .spans import Spans
from .statistics import statistics
from .windows import Maps, Windows

_TILE_CELLS = 2**24  # voxels times the cells of their co-occurrence matrix

# Until glibc has seen a block this large freed, it gives each tile's memory back and must fault it in again.
np.empty(31 * 2**20, np.uint8)


def texture_features(
    image: Image,
    names: Sequence[str] = TEXTURE_FEATURES,
    *,
    grey_range: tuple[float, float] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> dict[str, Floats]:
    """The paper's 39 texture maps, or those named, each shaped like the image's array.

    The grey levels divide `grey_range`, by default the image's range without its outliers. Give the same one to
    compare the maps of several images, or of an image and a part of it.
    `settings` are `window`, `levels`, `window_3d` and `threads`, as in `Settings`. An RGB image counts by its mean.
    """
    values = grey_values(Volume.of(image))
    if grey_range is not None and not (np.isfinite(grey_range).all() and grey_range[0] < grey_range[1]):
        raise InputError(f"The grey range cannot be {grey_range}; give the lowest value, then a higher one.")
    texture = Texture(values, tuple(names), Settings(**settings), grey_range or robust_range(values))
    with single_threaded_blas():
        maps = texture.everywhere(progress)
    flat = not isinstance(image, Volume) and image.GetDimension() == 2
    return dict(zip(names, maps[:, 0] if flat else maps, strict=True))


def texture_map(image: Volume, name: str, roi: Grid | None, progress: Progress = silent, **settings: Any) -> Volume:
    """One feature's map, only around `roi` if there is one. A voxel's value is the same with any roi or none."""
    image = in_standard_order(image)
    box = image.grid.box_around(roi) if roi else image.grid.box
    if 0 in box_shape(box):
        raise InputError("The box lies outside the image; move it around the lesion.")
    wider = widened(box, Settings(**settings).window // 2, image.grid)
    grey_range = robust_range(grey_values(image))
    part = Texture(grey_values(image.cropped(wider)), (name,), Settings(**settings), grey_range)
    with single_threaded_blas():
        return Volume(part.everywhere(progress)[0][within(box, wider)], image.grid.cropped(box))


def grey_values(image: Volume) -> Floats:
    return image.array.mean(axis=3, dtype=np.float32) if image.array.ndim == 4 else image.array


@dataclass(frozen=True, eq=False)
class Texture:
    """The named features of one channel, whose grey levels divide `grey_range` evenly."""

    values: Floats
    names: tuple[str, ...]
    settings: Settings
    grey_range: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        if unknown := [name for name in self.names if name not in TEXTURE_FEATURES]:
            raise InputError(f"There is no texture feature {unknown[0]!r}; choose from {', '.join(TEXTURE_FEATURES)}.")

    @property
    def extent(self) -> Shape:
        width = self.settings.window
        return (width if self.settings.window_3d and len(self.values) > 1 else 1, width, width)

    def tiles(self, most_voxels: int = _TILE_CELLS) -> list[Box]:
        flat = self.extent[0] == 1
        cells = max(8, self.settings.levels) ** 2 * (1 if flat else 2)  # a cube's counts take two bytes
        return tiles(self.values.shape, min(most_voxels, _TILE_CELLS // cells), flat)

    def everywhere(self, progress: Progress = silent) -> Floats:
        """Maps indexed (feature, slice, row, column)."""
        maps = empty_maps(len(self.names), self.values.shape)
        for_each(
            lambda box: self.fill(box, maps[:, *box]),
            self.tiles(),
            self.settings.threads,
            progress,
            "Computing texture",
        )
        return maps

    def fill(self, box: Box, maps: Floats) -> None:
        """Write one tile's features into `maps`. A missing voxel's are 0."""
        windows = Windows(self.values, box, self.extent, self.settings.levels, self.grey_range)
        wanted = set(self.names)
        if wanted.intersection(STATISTICS):
            for values, out in self._targets(statistics(windows), maps):
                out[:] = values
        if wanted.difference(STATISTICS):
            spans = Spans(windows)
            for values, out in self._targets(_matrix_features(spans, wanted), maps):
                spans.spread(values, out)
        if windows.has_gaps:
            maps[:, ~np.isfinite(self.values[box])] = 0

    def _targets(self, features: Maps, maps: Floats) -> Iterator[tuple[Floats, Floats]]:
        rows = list(zip(self.names, maps, strict=True))
        return ((values, out) for name, values in features for wanted, out in rows if wanted == name)


def _matrix_features(spans: Spans, wanted: set[str]) -> Maps:
    """At least the wanted ones, a family at a time, so that a tile needs little memory."""
    if wanted.intersection(COOCCURRENCE):
        yield from cooccurrence(spans, wanted)
    if wanted.intersection(RUN_LENGTH):
        yield from run_length(spans)
