"""The strokes and the box that a user might put on the lesion."""

import numpy as np
from scipy import ndimage as ndi

from ..image.grid import Box, box_shape, widened
from ..image.labels import BACKGROUND, LESION
from ..image.volume import Labels, Mask
from .space import GRID

_BOX_MARGIN = 0.25  # of the lesion's extent
_CLEARANCE = 5  # pixels between the lesion's body and the background strokes


def loose_box(truth: Mask) -> Box:
    (tight,) = ndi.find_objects(truth.view(np.uint8))
    return widened(tight, np.ceil(_BOX_MARGIN * np.array(box_shape(tight))), GRID)


def painted_strokes(random: np.random.Generator, truth: Mask) -> Labels:
    """On the lesion's largest slice, a line across it and three arcs around it."""
    largest = truth.sum(axis=(1, 2)).argmax()
    lesion = truth[largest]
    body = ndi.binary_opening(lesion, iterations=2)
    rows, columns = np.indices(lesion.shape) - np.reshape(ndi.center_of_mass(body), (2, 1, 1))
    tilt = random.uniform(0, np.pi)
    line = np.abs(rows * np.cos(tilt) - columns * np.sin(tilt)) < 1
    ring = np.abs(ndi.distance_transform_edt(~body) - _CLEARANCE - 1) < 1
    arcs = np.sin(3 * (np.arctan2(rows, columns) + tilt)) > -0.3
    strokes = np.zeros(GRID.shape, np.uint8)
    strokes[largest, line & ndi.binary_erosion(body)] = LESION
    strokes[largest, ring & arcs & ~ndi.binary_dilation(lesion, iterations=2)] = BACKGROUND
    return strokes
