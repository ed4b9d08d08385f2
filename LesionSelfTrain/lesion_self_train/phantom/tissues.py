"""Fat-suppressed T1 signal before contrast, early after it and late after it."""

import numpy as np
from numpy.typing import ArrayLike

from ..image.grid import Box
from ..image.volume import Floats

AIR = (0, 0, 0)
LUNG = (14, 30, 24)
BONE = (110, 140, 150)
FAT = (85, 90, 94)
SKIN = (200, 235, 270)
MUSCLE = (190, 220, 240)
MYOCARDIUM = (200, 370, 340)
LIVER = (260, 400, 440)
GLAND = (230, 285, 330)
ENHANCING_GLAND = (235, 515, 610)
BLOOD = (190, 820, 600)


def blend(signal: Floats, voxels: Box | tuple[np.ndarray, ...], fraction: Floats, tissue: ArrayLike) -> None:
    """Fill a fraction of each voxel with a tissue: one value for each phase, or one array."""
    for phase, value in zip(signal, np.asarray(tissue, np.float32), strict=True):
        phase[voxels] += fraction * (value - phase[voxels])
