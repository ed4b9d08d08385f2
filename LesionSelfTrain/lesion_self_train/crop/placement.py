"""Put the user's strokes and box on the image's grid, or say why they do not fit."""

import numpy as np

from ..errors import InputError
from ..image.grid import Grid
from ..image.inputs import mask_of, seeds_of
from ..image.labels import LESION, UNLABELLED
from ..image.resample import labels_on, seeds_on
from ..image.volume import Image, Volume


def placed_seeds(grid: Grid, seeds: Image | None, roi: Volume | None, excluded: Volume | None) -> Volume | None:
    """The painted part of the grid, less what is excluded. It needs lesion strokes, a box, or both in one place."""
    strokes = seeds_of(seeds)
    if strokes is not None:
        part = grid.cropped(grid.box_around(strokes.grid))
        placed = None if 0 in part.shape else Volume(seeds_on(part, strokes), part).trimmed()
        if placed is None or (LESION in strokes.array and LESION not in placed.array):
            raise InputError("The strokes lie outside the image; paint them on this image, or choose theirs.")
        if excluded and (covered := labels_on(placed.grid, excluded)).any():
            if set(np.unique(covered[placed.array == LESION])) == {True}:
                raise InputError("The lesion strokes all lie on finished segments; paint on the next lesion.")
            placed.array[covered] = UNLABELLED
        strokes = placed.trimmed()
    lesion = strokes and Volume(strokes.array == LESION, strokes.grid).trimmed()
    if roi is None and lesion is None:
        raise InputError("There are neither lesion strokes nor a box; paint on the lesion, or put a box around it.")
    if roi and lesion and not (labels_on(lesion.grid, roi) & lesion.array).any():
        raise InputError("The lesion strokes lie outside the box; move the box around them, or remove it.")
    return strokes


def placed_roi(grid: Grid, roi: Image) -> Volume:
    mask = mask_of(roi, "box")
    if mask is None:
        raise InputError("The box is empty; put it around the lesion, or leave it out.")
    part = grid.cropped(grid.box_around(mask.grid))
    placed = None if 0 in part.shape else Volume(labels_on(part, mask), part).trimmed()
    if placed is None:
        raise InputError("The box lies outside the image; move it around the lesion.")
    return placed
