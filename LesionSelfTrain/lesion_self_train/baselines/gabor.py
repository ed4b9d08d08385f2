"""Gabor texture: the magnitude of an image convolved with a complex wave under a Gaussian envelope.

Jain and Farrokhnia, Pattern Recognition 24, 1991. The bandwidth is one octave.
"""

import numpy as np
from scipy.signal import fftconvolve
from skimage.filters import gabor_kernel

from ..image.volume import Floats

_FREQUENCIES = (0.1, 0.2, 0.4)  # cycles per voxel
_ANGLES = np.arange(4) * np.pi / 4


def gabor_energies(values: Floats) -> Floats:
    """Indexed (frequency, slice, row, column): the response within the slice, averaged over four directions."""
    return np.array(
        [np.mean([_response(values, frequency, angle) for angle in _ANGLES], axis=0) for frequency in _FREQUENCIES],
        np.float32,
    )


def _response(values: Floats, frequency: float, angle: float) -> Floats:
    kernel = gabor_kernel(frequency, angle, dtype=np.complex64)[np.newaxis]
    padded = np.pad(values, [(size // 2,) * 2 for size in kernel.shape], "symmetric")
    return np.asarray(np.abs(fftconvolve(padded, kernel, "valid", axes=(1, 2))))
