"""Put the user's seeds, roi and outline on the image's grid, or say why they do not fit."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..image.grid import Box, Grid, box_shape, merged, widened
from ..image.inputs import mask_of, seed_blocks
from ..image.labels import LESION, UNLABELLED
from ..image.resample import labels_on, seeds_on
from ..image.volume import Image, Volume


class Roi(NamedTuple):
    """Where a lesion may lie, and where to look for it first. They differ for a roi drawn flat on one slice."""

    mask: Volume
    first_box: Box


def placed_seeds(grid: Grid, seeds: Image | None, excluded: Volume | None) -> list[Volume]:
    """The painted blocks of the grid, less what is excluded."""
    given = seed_blocks(seeds)
    boxes = merged((box for block in given if 0 not in box_shape(box := grid.box_around(block.grid))), grid)
    placed = [Volume(np.max([seeds_on(part, each) for each in given], 0), part) for part in map(grid.cropped, boxes)]
    if (given and not any(block.array.any() for block in placed)) or _mark_lesion(given) > _mark_lesion(placed):
        raise InputError("The strokes lie outside the image; paint them on this image, or choose theirs.")
    if excluded:
        for block in placed:
            block.array[labels_on(block.grid, excluded)] = UNLABELLED
        if _mark_lesion(given) > _mark_lesion(placed):
            raise InputError("The lesion strokes all lie on finished segments; paint on the next lesion.")
    return list(filter(None, map(Volume.trimmed, placed)))


def check_start(labels: list[Volume], roi: Roi | None) -> None:
    """A first outline needs lesion seeds, a roi, or both in one place."""
    if not _mark_lesion(labels):
        if roi is None:
            raise InputError("There are neither lesion strokes nor a box; paint on the lesion, or put a box around it.")
    elif roi and not any(LESION in block.array[labels_on(block.grid, roi.mask)] for block in labels):
        raise InputError("The lesion strokes lie outside the box; move the box around them, or remove it.")


def _mark_lesion(labels: list[Volume]) -> bool:
    return any(LESION in block.array for block in labels)


def placed_outline(grid: Grid, outline: Image | None, name: str) -> Volume | None:
    mask = mask_of(outline, name)
    placed = mask and _placed(grid, mask)
    if mask and not placed:
        raise InputError(f"The {name} lies outside the image; give one that was made on this image.")
    return placed


def placed_roi(grid: Grid, roi: Image) -> Roi:
    mask = mask_of(roi, "box")
    if mask is None:
        raise InputError("The box is empty; put it around the lesion, or leave it out.")
    placed = _placed(grid, mask)
    if placed is None:
        raise InputError("The box lies outside the image; move it around the lesion.")
    box = grid.box_around(placed.grid)
    flat = next((each for each in (placed, mask) if each.grid.shape.count(1) == 1), None)
    if flat is None or 1 in grid.shape:
        return Roi(placed, box)
    # The user drew no walls across the slice, so the roi reaches through the image, and the search starts on a cube.
    axis, to_world = flat.grid.shape.index(1), flat.grid.to_world.copy()
    to_world[:3, axis] *= 2 * np.linalg.norm(grid.shape * grid.spacing) / flat.grid.spacing[axis]
    prism = Volume(flat.array, Grid(flat.grid.shape, to_world))
    part = grid.cropped(grid.box_around(prism.grid))
    side = np.delete(flat.grid.shape * flat.grid.spacing, axis).mean()
    across = np.abs(grid.indices_in(flat.grid)[axis, :3] / grid.spacing).argmax() == np.arange(3)
    margin = np.ceil(np.maximum(0, side / grid.spacing - box_shape(box)) / 2) * across
    return Roi(Volume(labels_on(part, prism), part), widened(box, margin, grid))


def _placed(grid: Grid, marked: Volume) -> Volume | None:
    part = grid.cropped(grid.box_around(marked.grid))
    return None if 0 in part.shape else Volume(seeds_on(part, marked), part).trimmed()
