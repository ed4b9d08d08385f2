"""The connected parts of a mask."""

import numpy as np
from scipy import ndimage as ndi

from .grid import TOUCHING
from .volume import Volume


def parts_of(mask: Volume) -> list[Volume]:
    """The connected parts, largest first, each on a grid that just holds it."""
    numbers, _ = ndi.label(mask.array, TOUCHING)
    boxes = enumerate(ndi.find_objects(numbers), start=1)
    parts = [Volume(numbers[box] == number, mask.grid.cropped(box)) for number, box in boxes]
    return _largest_first(parts)


def sparse_parts(*masks: Volume) -> list[Volume]:
    """`parts_of` all the masks, without labelling the empty space between parts that lie far apart."""
    return _largest_first([part for mask in masks for block in mask.blocks() for part in parts_of(block)])


def _largest_first(parts: list[Volume]) -> list[Volume]:
    return sorted(parts, key=lambda part: -np.count_nonzero(part.array))
