"""What the multi-view network is shown: the slices of a crop along each of its axes."""

import numpy as np

from ..image.grid import Shape
from ..image.volume import Floats, Indices
from ..network.inputs import Patch, network_inputs
from ..network.stock import LESION_2D
from ..network.unet import UNet
from .weights import standardised, with_more_inputs

_SIDE_3D = 32


def view_network(channels: int) -> UNet:
    """Beside the stock inputs it gets every channel, a slice's distance from the middle, and which view it is."""
    return with_more_inputs(LESION_2D.unet, channels + 2)


def views_shape(dimensions: int) -> Shape:
    return (1, LESION_2D.side, LESION_2D.side) if dimensions == 2 else (_SIDE_3D,) * 3


def view_count(dimensions: int) -> int:
    return 1 if dimensions == 2 else 3


def view_inputs(channels: Floats, voxel: Floats, axis: int, slices: Indices) -> Floats:
    """Indexed (slice, row, column, input). `voxel` is an image voxel's size along each axis of `channels`."""
    stack = np.moveaxis(standardised(channels), (0, axis + 1), (-1, 0))
    grey = np.moveaxis(channels[0], axis, 0)[slices]
    nothing, ones = np.zeros_like(grey), np.ones_like(grey)
    patch = Patch(grey, nothing, nothing, ones, nothing, nothing, np.tile(np.delete(voxel, axis), (len(slices), 1)))
    distance = np.abs(2 * (slices + 0.5) / len(stack) - 1).reshape(-1, 1, 1)
    place = np.stack([ones * (4 * distance - 2), ones * (axis > 0)], -1)
    return np.concatenate([network_inputs(patch, np), stack[slices], place], -1, dtype=np.float32)
