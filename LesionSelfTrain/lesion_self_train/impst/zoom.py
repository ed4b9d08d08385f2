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
from ..image.volume import Volume
from ..progress import Progress
from . import constants
from .opinion import Network, first_look, patch_seeds, stock_network

_FREE_LOOKS = 4  # after these the crop may only grow, so zooming always ends
_MOST_ZOOM = 4  # in one step
_TOLERANCE = 1.3  # a crop within this factor of the wanted one is kept
_MOST_ASPECT = 1.6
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
            fitted.append(zoomed(cropper, prompt, first_box(cropper, prompt, stroke), stroke, progress, network))
            yield fitted[-1]


def first_box(cropper: Cropper, prompt: Prompt, stroke: Volume) -> Box:
    """The roi unless it is far too large, or else a cube around the stroke that reaches past the other seeds."""
    grid, roi = cropper.grid, cropper.roi
    box = grid.box_around(stroke.grid)
    middle, length = np.mean(box_corners(box), axis=0), ((np.array(box_shape(box)) - 1) * grid.spacing).max()
    flat = grid.shape[0] == 1
    side = (constants.FIRST_SIDE_2D if flat else constants.FIRST_SIDE_3D) * grid.spacing[int(flat) :].min()
    side = max(side, _TOLERANCE * length / constants.FILL)
    if roi and (box_shape(roi.first_box) * grid.spacing).max() < 2 * side:
        return union([roi.first_box, box])
    others = [
        np.argwhere((block.array != prompt.label) & (block.array != 0)) + box_corners(grid.box_around(block.grid))[0]
        for block in prompt.labels
    ]
    if len(distances := np.linalg.norm((np.vstack(others) + 0.5 - middle) * grid.spacing, axis=1)):
        side = min(side, 3 * np.median(distances))
    return union([_around(middle, max(side, _TOLERANCE * length / constants.FILL) / grid.spacing, grid), box])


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
    box, looks = intersection(box, bounds), 0
    while True:
        progress(0, "Finding the lesion")
        box, crop = varied_crop(cropper, box, bounds)
        seeds = prompt.on(crop.grid)
        patch, logit = first_look(crop, seeds, network)
        anchor = patch_seeds(mask_on(crop.grid, focus), logit.shape)
        found = (logit > 0) & (patch.roi >= 0)
        if seeds.excluded.any():
            found &= resized(seeds.excluded, logit.shape) < 0.5
        extent = bounding_box(touching(found | anchor, anchor))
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
        if wanted == box or (not cut.any() and (looks >= _FREE_LOOKS or _is_close(box, wanted))):
            return box
        box = wanted


def varied_crop(cropper: Cropper, box: Box, bounds: Box) -> tuple[Box, Crop]:
    """Widen a box that lies deep in padding, or in a saturated lesion, until it shows something."""
    try:
        return box, cropper.crop(box)
    except FlatCropError:
        if box == bounds:
            raise
    wider = _around(np.mean(box_corners(box), axis=0), 3 * np.array(box_shape(box)), cropper.grid)
    return varied_crop(cropper, intersection(wider, bounds), bounds)


def _framed(start: NDArray[np.number], stop: NDArray[np.number], grid: Grid) -> Box:
    widths = (stop - start) * grid.spacing * (np.array(grid.shape) > 1)
    sides = np.maximum(widths, widths.max() / _MOST_ASPECT) / constants.FILL / grid.spacing
    return _around((start + stop) / 2, np.maximum(sides, stop - start + 2 * _LEAST_MARGIN), grid)


def _around(middle: ArrayLike, sides: NDArray[np.number], grid: Grid) -> Box:
    return clipped_box(np.rint(middle - np.maximum(sides / 2, 1.5)), np.rint(middle + np.maximum(sides / 2, 1.5)), grid)


def _is_close(box: Box, wanted: Box) -> bool:
    shift = np.abs(np.subtract(box_corners(box), box_corners(wanted))).max(axis=0)
    return bool((shift <= np.maximum(1, (_TOLERANCE - 1) / 2 * np.array(box_shape(wanted)))).all())
