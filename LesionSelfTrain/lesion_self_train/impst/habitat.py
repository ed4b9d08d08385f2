"""The second opinion on unmarked lesions: whether a voxel stands out where the marked ones live."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage as ndi

from ..crop.coarse import coarse_crop
from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..image.grid import Box, Shape, box_corners, widened, within
from ..image.intensity import sample_of
from ..image.scales import blurred, enlarged, resized
from ..image.tiles import tiles
from ..image.volume import Floats, Indices, Mask
from ..progress import Progress
from ..threads import for_each
from .reach import unit_steps

_VOXELS = 150_000
_TILE_VOXELS = 500_000
_TILE_MARGIN = 4
_IN_SLICE = np.pad([ndi.generate_binary_structure(2, 1)], [(1, 1), (0, 0), (0, 0)])

# Lengths are shares of the crop's width; in a head, 0.01 is about 1.7 mm.
_BESIDE = 0.07
_BRIDGE = 0.015
_FOLD = 0.03
_DEEP = 0.13
_NEARBY = 0.1
_LOCAL, _WIDE = 0.025, 0.07

# Weights are in units of the contrast between the marked lesions and their host tissue.
_CORE_LEVEL, _OUTLINE_LEVEL = 0.74, 0.38
_CEILING = 1.3  # brighter than this is no more like the lesions
_DEPTH_WEIGHT = 0.6
_NEARBY_WEIGHT = 0.45
_GAP_WEIGHT = 1.5
_LOCAL_WEIGHT = 0.7
_WIDE_WEIGHT = 0.5
_CLUTTER_WEIGHT = 0.4
_CLUTTER_PERCENT = 85
_VETO_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Habitat:
    """The organ that holds the marked lesions, and how they stand out in it."""

    channel: int
    contrast: Floats  # on the crop's grid: 0 in the host tissue, 1 in the marked lesions
    typical: Mask  # the lesion strokes, without what slipped over the edge
    floor: Floats  # on a coarse grid: the contrast that healthy tissue reaches there
    favour: Floats  # on the same grid: for or against a lesion in that place

    @classmethod
    def of(cls, crop: Crop, seeds: Seeds, progress: Progress) -> Self:
        progress(0, "Finding the lesions' organ")
        channel, typical = _standing_out(crop, seeds)
        coarse = coarse_crop(crop, _VOXELS)
        shape, steps = coarse.grid.shape, unit_steps(coarse)
        to_marked = _length_from(typical, shape, steps)
        values, small = crop.channels[channel], coarse.channels[channel]
        lesion, background = np.median(values[typical]), np.median(values[seeds.background])
        beside = small[(to_marked < _BESIDE) & (np.abs(small - lesion) > np.abs(small - background))]
        host = np.median(beside) if beside.size else background
        contrast = values - host
        contrast /= (lesion - host) or 1
        small = resized(contrast, shape)
        progress(0.5, "Finding the lesions' organ")
        tissue, organ = _organ(small, to_marked, steps)
        depth = _length_from(~organ, shape, steps) if not organ.all() else np.full(shape, _DEEP, np.float32)
        deep = max(min(_DEEP, np.median(depth[to_marked == 0])), steps.min())
        healthy = tissue & (np.abs(small) < 0.5)
        clutter = np.percentile(sample_of(small[organ]), _CLUTTER_PERCENT)
        floor = _WIDE_WEIGHT * _mean_among(small, healthy, _WIDE / steps) + _CLUTTER_WEIGHT * clutter
        favour = (
            _DEPTH_WEIGHT * (np.minimum(depth / deep, 1) - 1)
            + _NEARBY_WEIGHT * np.exp(-to_marked / _NEARBY)
            - _GAP_WEIGHT * blurred(resized((contrast < -0.7) | (contrast > 2.2), shape), _BRIDGE / steps)
            - _LOCAL_WEIGHT * _mean_among(small.clip(-0.5), small < 0.7, _LOCAL / steps)
        )
        if (vetoed := seeds.background & (contrast > 0.7)).any():
            favour -= _VETO_WEIGHT * np.exp(-_length_from(vetoed, shape, steps) / _LOCAL)
        return cls(channel, contrast, typical, floor, np.where(organ, favour, np.float32(-10)))

    def candidates(self, crop: Crop, progress: Progress) -> tuple[Indices, Floats, Floats]:
        """Flat indices of the voxels that may be lesion, and how far each clears the bars for a core and an edge."""
        grid = crop.grid
        voxel = grid.spacing.min() / grid.spacing

        def search(box: Box) -> tuple[Indices, Floats, Floats]:
            wide = widened(box, _TILE_MARGIN, grid)
            contrast, inner = self.contrast[wide], within(box, wide)
            floor, favour = (enlarged(coarse, grid.shape, box) for coarse in (self.floor, self.favour))
            outline = blurred(contrast, voxel / 2)[inner] - floor + favour / 2 - _OUTLINE_LEVEL
            core = blurred(contrast.clip(-1, _CEILING), voxel)[inner] - floor + favour - _CORE_LEVEL
            found = np.nonzero((outline > 0) | self.typical[box])
            indices = np.ravel_multi_index(tuple(found + box_corners(box)[0][:, np.newaxis]), grid.shape)
            return np.asarray(indices), np.asarray(core[found]), np.asarray(outline[found])

        boxes = tiles(grid.shape, _TILE_VOXELS)
        found = for_each(search, boxes, crop.settings.threads, progress, "Looking for lesions")
        voxels, core, outline = map(np.concatenate, zip(*found, strict=True))
        return voxels, core, outline


def _standing_out(crop: Crop, seeds: Seeds) -> tuple[int, Mask]:
    """The channel in which the lesion strokes lie furthest beyond the background's range, and the part that does."""
    lesion = crop.values_in(seeds.lesion)
    low, high = np.percentile(crop.values_in(seeds.background), [10, 90], axis=1, keepdims=True)
    excess = np.concatenate([lesion - high, low - lesion]) / np.tile(high - low + 0.01, (2, 1))
    best = int(excess.clip(0).mean(axis=1).argmax())
    typical = seeds.lesion.copy()
    if (excess[best] > 0).any():
        typical[seeds.lesion] = excess[best] > 0
    return best % len(lesion), typical


def _organ(contrast: Floats, to_marked: Floats, steps: Floats) -> tuple[Mask, Mask]:
    """The host tissue that joins the marked lesions by more than a thin bridge, and all that it wraps around."""
    numbers, _ = ndi.label(blurred(np.abs(contrast) < 0.7, _BRIDGE / steps) > 0.72)
    beside = np.bincount(numbers[(to_marked < _BESIDE) & (numbers > 0)], minlength=1)
    tissue = np.isin(numbers, np.flatnonzero(beside > 0.1 * beside.max())) if beside.any() else numbers > 0
    wrapped = (blurred(tissue, _FOLD / steps) > 0.3) | (to_marked == 0)
    return tissue, ndi.binary_fill_holes(wrapped, _IN_SLICE)


def _mean_among(values: Floats, among: Mask, sigma: Floats) -> Floats:
    total, share = blurred(np.stack([values * among, among]), sigma)
    return np.asarray(total / (share + 0.01))


def _length_from(mask: Mask, shape: Shape, steps: Floats) -> Floats:
    return np.asarray(ndi.distance_transform_edt(resized(mask, shape) == 0, steps), np.float32)
