"""Choose the crop: zoom in and out until the lesion that the network sees fits it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..crop.components import touching
from ..crop.crop import Crop
from ..crop.cropper import Cropper
from ..crop.prompt import Prompt, mask_on
from ..errors import FlatCropError
from ..image.grid import Box, Grid, bounding_box, box_corners, box_shape, clipped_box, contains, intersection, union
from ..image.scales import resized
from ..image.volume import Floats, Mask, Volume
from ..progress import Progress
from . import constants
from .opinion import SURE_LOGIT, Network, first_look, patch_seeds, stock_network

_FREE_LOOKS = 4  # after these the crop may only grow, so zooming always ends
_MOST_ZOOM = 4  # in one step
_TOLERANCE = 1.3  # a crop within this factor of the wanted one is kept
_MODEL_TOLERANCE = 2  # a model's network has learnt from rois, and what it misses at first is lost by zooming in
_MOST_ASPECT = 1.6
_BETWEEN_STARTS = 3
_NARROWEST_START = 32  # voxels
_LEAST_MARGIN = 2  # voxels


def bounds_of(cropper: Cropper, prompt: Prompt) -> Box:
    """The image, or the roi with any of the class's seeds that run over it."""
    if cropper.roi is None:
        return cropper.grid.box
    return union(cropper.grid.box_around(part.grid) for part in (cropper.roi.mask, *prompt.strokes()))


def lesion_boxes(cropper: Cropper, prompt: Prompt, progress: Progress, network: Network) -> Iterator[Box]:
    """A crop for each marked lesion, so that each is seen at its own scale; with no seeds, one for the roi."""
    strokes, fitted = prompt.strokes(), list[Box]()
    if cropper.roi and not strokes:
        yield zoomed(cropper, prompt, cropper.roi.first_box, None, progress, network)
    for stroke in strokes:
        if not any(contains(box, cropper.grid.box_around(stroke.grid)) for box in fitted):
            fitted.append(box_for(cropper, prompt, stroke, progress, network))
            yield fitted[-1]


def box_for(
    cropper: Cropper, prompt: Prompt, stroke: Volume, progress: Progress, network: Network = stock_network
) -> Box:
    """Zoom from each start, and keep the crop whose outline depends least on the threshold.

    A click could mean a nodule, a mass or the whole gland. The measure is the stability of Kirillov et al. (2023).
    In a volume a whole gland is stable too, so there the narrower crop is preferred.
    """
    preference = constants.NARROW_PREFERENCE * (cropper.grid.shape[0] > 1)

    def ending(start: Box) -> tuple[float, Box]:
        box = zoomed(cropper, prompt, start, stroke, progress, network)
        logit, anchor = _marked_logit(cropper.crop(box), prompt, stroke, network)
        tight, loose = (touching((logit > level) | anchor, anchor).sum() for level in (SURE_LOGIT, -SURE_LOGIT))
        return (tight - anchor.sum()) / max(1, loose) - preference * np.log(max(box_shape(box))), box

    return max(map(ending, _starts(cropper, prompt, stroke)), key=lambda found: found[0])[1]


def _starts(cropper: Cropper, prompt: Prompt, stroke: Volume) -> list[Box]:
    """The roi unless it is far too large, a cube that reaches past the other seeds, or cubes of several sizes."""
    grid, roi = cropper.grid, cropper.roi
    box = grid.box_around(stroke.grid)
    middle, length = np.mean(box_corners(box), axis=0), ((np.array(box_shape(box)) - 1) * grid.spacing).max()
    flat, least = grid.shape[0] == 1, _TOLERANCE * length / constants.FILL
    voxel = grid.spacing[int(flat) :].min()
    sides = [max(least, voxel * (constants.FIRST_SIDE_2D if flat else constants.FIRST_SIDE_3D))]
    if roi and (box_shape(roi.first_box) * grid.spacing).max() < 2 * sides[0]:
        return [union([roi.first_box, box])]
    others = [
        np.argwhere((block.array != prompt.label) & (block.array != 0)) + box_corners(grid.box_around(block.grid))[0]
        for block in prompt.labels
    ]
    if len(distances := np.linalg.norm((np.vstack(others) + 0.5 - middle) * grid.spacing, axis=1)):
        sides = [max(least, min(sides[0], 3 * np.median(distances)))]
    while sides[-1] / _BETWEEN_STARTS > max(least / _TOLERANCE, _NARROWEST_START * voxel):
        sides.append(sides[-1] / _BETWEEN_STARTS)
    return list(dict.fromkeys(union([_around(middle, side / grid.spacing, grid), box]) for side in sides))


def framed(box: Box, grid: Grid) -> Box:
    """The crop that suits a lesion with this bounding box."""
    return _framed(*box_corners(box), grid)


def zoomed(
    cropper: Cropper,
    prompt: Prompt,
    box: Box,
    focus: Volume | None,
    progress: Progress,
    network: Network = stock_network,
) -> Box:
    """Starting from `box`, fit the crop to the lesion that touches `focus`, or else to the largest one."""
    grid, bounds = cropper.grid, bounds_of(cropper, prompt)
    tolerance = _TOLERANCE if network is stock_network else _MODEL_TOLERANCE
    box, looks = intersection(box, bounds), 0
    while True:
        progress(0, "Finding the lesion")
        box, crop = _varied_crop(cropper, box, bounds)
        logit, anchor = _marked_logit(crop, prompt, focus, network)
        extent = bounding_box(touching((logit > constants.ZOOM_LOGIT) | anchor, anchor))
        if extent is None:
            return box
        (corner, _), size = box_corners(box), np.array(box_shape(box))
        first, last = box_corners(extent)
        cut = np.array([first == 0, last == logit.shape]) & np.not_equal(box_corners(box), box_corners(bounds))
        step = size / logit.shape
        start, stop = corner + first * step - cut[0] * size / 8, corner + last * step + cut[1] * size / 8
        wanted = union([_framed(start, stop, grid), _around((start + stop) / 2, size / _MOST_ZOOM, grid)])
        looks += 1
        wanted = intersection(wanted if looks < _FREE_LOOKS else union([wanted, box]), bounds)
        if wanted == box or (not cut.any() and (looks >= _FREE_LOOKS or _is_close(box, wanted, tolerance))):
            return box
        box = wanted


def _marked_logit(crop: Crop, prompt: Prompt, focus: Volume | None, network: Network) -> tuple[Floats, Mask]:
    """The network's first look where a lesion may lie, and `focus` on the same grid."""
    seeds = prompt.on(crop.grid)
    patch, logit = first_look(crop, seeds, network)
    allowed = patch.roi >= 0
    if seeds.excluded.any():
        allowed &= resized(seeds.excluded, logit.shape) < 0.5
    return np.where(allowed, logit, -np.inf), patch_seeds(mask_on(crop.grid, focus), logit.shape)


def _varied_crop(cropper: Cropper, box: Box, bounds: Box) -> tuple[Box, Crop]:
    """Widen a box that lies deep in padding, or in a saturated lesion, until it shows something."""
    try:
        return box, cropper.crop(box)
    except FlatCropError:
        if box == bounds:
            raise
    wider = _around(np.mean(box_corners(box), axis=0), 3 * np.array(box_shape(box)), cropper.grid)
    return _varied_crop(cropper, intersection(wider, bounds), bounds)


def _framed(start: NDArray[np.number], stop: NDArray[np.number], grid: Grid) -> Box:
    widths = (stop - start) * grid.spacing * (np.array(grid.shape) > 1)
    sides = np.maximum(widths, widths.max() / _MOST_ASPECT) / constants.FILL / grid.spacing
    return _around((start + stop) / 2, np.maximum(sides, stop - start + 2 * _LEAST_MARGIN), grid)


def _around(middle: ArrayLike, sides: NDArray[np.number], grid: Grid) -> Box:
    return clipped_box(np.rint(middle - np.maximum(sides / 2, 1.5)), np.rint(middle + np.maximum(sides / 2, 1.5)), grid)


def _is_close(box: Box, wanted: Box, tolerance: float) -> bool:
    shift = np.abs(np.subtract(box_corners(box), box_corners(wanted))).max(axis=0)
    return bool((shift <= np.maximum(1, (tolerance - 1) / 2 * np.array(box_shape(wanted)))).all())
