"""Choose the crop around a lesion's strokes, and grow it until the lesion fits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as ndi

from ..image.grid import TOUCHING, Box, Grid, bounding_box, box_corners, box_shape, clipped_box, contains, union
from ..image.volume import Floats, Mask, Volume
from .crop import Crop
from .seeds import Seeds

_FEWEST_VOXELS = 6  # of margin
_MOST_REACH, _UNFENCED_REACH = 8, 2  # in widths of the strokes: with background strokes, and with none
_GROWTH = 0.5  # of the crop's width
_CLEARANCE = 0.08  # of the crop's width: a lesion closer to a wall than this may go on behind it


@dataclass(frozen=True)
class Surroundings:
    """One class's strokes, and the indices of every other stroke's voxels, on the image's grid."""

    grid: Grid
    strokes: list[Box]  # the longest first
    others: NDArray[np.int64]

    @classmethod
    def of(cls, strokes: Volume, label: int, grid: Grid) -> Self:
        corner, _ = box_corners(grid.box_around(strokes.grid))
        own = Volume(strokes.array == label, strokes.grid).trimmed()
        pieces = [] if own is None else ndi.find_objects(ndi.label(own.array, TOUCHING)[0])
        boxes = [grid.box_around(own.grid.cropped(piece)) for piece in pieces if own]
        boxes.sort(key=lambda box: -_width(box, grid))
        return cls(grid, boxes, np.argwhere((strokes.array != label) & (strokes.array != 0)) + corner)

    def first_extent(self, stroke: Box) -> Box:
        """Room for a lesion as deep as it is wide, around this stroke and those of its class that lie near it."""
        group = stroke
        while True:
            width = _width(group, self.grid)
            reach = (
                np.clip(self._to_background(group), width, _MOST_REACH * width)
                if self.others.size
                else _UNFENCED_REACH * width
            )
            half = np.maximum(reach / self.grid.spacing, np.array(box_shape(group)) / 2 + _FEWEST_VOXELS)
            extent = _on_lattice(_middle(group) - half, _middle(group) + half, self.grid)
            wider = union([group, *(other for other in self.strokes if contains(extent, other))])
            if wider == group:
                return extent
            group = wider

    def grown(self, box: Box, crop: Crop, seeds: Seeds, lesion: Mask) -> Box:
        """Move back each wall that the lesion comes near, or that cuts through more of its like."""
        found = bounding_box(lesion)
        if found is None:
            return box
        start, stop = box_corners(box)
        first, last = box_corners(found)
        moves = np.array([first, stop - start - last]) < np.maximum(2, _CLEARANCE * (stop - start))
        strokes = union([stroke for stroke in self.strokes if contains(box, stroke)] or [box])
        to_walls = np.abs([start, stop] - _middle(strokes)) * self.grid.spacing
        short_of_background = to_walls < self._to_background(strokes)
        likeness = _Likeness.of(crop, seeds)
        for end, axis in np.argwhere(np.transpose(crop.cut_faces)):
            alike, ahead = likeness(crop.channels.take(-end, axis + 1)), lesion.any(axis=axis)
            # Tissue like the lesion all over a wall is an organ, unless the strokes have left room for it.
            alone = ahead.all() or alike[~ahead].mean() < alike[ahead].mean() / 4
            beyond = np.split(seeds.background, [first[axis], last[axis]], axis)[-end]
            fenced = (beyond.any(axis=axis) & ahead).any()
            moves[end, axis] |= alike[ahead].mean() > 0.5 and not fenced and (alone or short_of_background[end, axis])
        before, after = moves * np.ceil(np.maximum(_FEWEST_VOXELS, _GROWTH * (stop - start)))
        return clipped_box(start - before, stop + after, self.grid)

    def _to_background(self, strokes: Box) -> float:
        """How far off the strokes that fence in this lesion lie; those of other lesions are left out."""
        distances = np.linalg.norm((self.others + 0.5 - _middle(strokes)) * self.grid.spacing, axis=1)
        if not distances.size:
            return np.inf
        return float(np.percentile(distances[distances <= 2 * distances.min() + _width(strokes, self.grid)], 75))


@dataclass(frozen=True)
class _Likeness:
    """Whether voxels lie within the lesion strokes' spread in every channel."""

    typical: Floats
    tolerance: Floats

    @classmethod
    def of(cls, crop: Crop, seeds: Seeds) -> Self:
        values = crop.values_in(seeds.lesion)
        typical = np.median(values, axis=1, keepdims=True)
        return cls(typical, 4 * np.median(np.abs(values - typical), axis=1, keepdims=True) + 0.05)

    def __call__(self, wall: Floats) -> Mask:
        alike = np.abs(wall.reshape(len(wall), -1) - self.typical) <= self.tolerance
        return np.asarray(alike.all(axis=0)).reshape(wall.shape[1:])


def _middle(box: Box) -> NDArray[np.float64]:
    return np.asarray(np.mean(box_corners(box), axis=0))


def _width(box: Box, grid: Grid) -> float:
    """The longest side, but for the thickness of a single slice."""
    return max(float(((np.array(box_shape(box)) - 1) * grid.spacing).max()), float(grid.spacing.min()))


def _on_lattice(start: NDArray[np.float64], stop: NDArray[np.float64], grid: Grid) -> Box:
    """Round outwards, so that one more stroke mostly leaves the crop, and its features, as they were."""
    step = 2 ** np.floor(np.log2(np.maximum(1, (stop - start) / 8)))
    return clipped_box(np.floor(start / step) * step, np.ceil(stop / step) * step, grid)
