"""Put the patient together, and scan her."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

from ..image.volume import Floats, Volume
from .chest import Breast, chest_signal
from .lesion import Mass, add_mass, add_neighbour
from .seeds import loose_box, painted_strokes
from .space import GRID, ellipsoid, random_field
from .vessels import add_vessels

_NOISE = 16
_BLUR = (0.14, 0.72, 0.14)  # the scanner's point spread within a slice


@dataclass(frozen=True)
class Phantom:
    """A dynamic contrast-enhanced scan. All its images share one grid."""

    phases: list[sitk.Image]  # before contrast, early after it, late after it
    truth: sitk.Image
    strokes: sitk.Image  # on one slice
    roi: sitk.Image

    @property
    def images(self) -> list[sitk.Image]:
        """The phases, with the one that shows the lesion best first."""
        before, early, late = self.phases
        return [early, before, late]


def breast_phantom(seed: int = 0) -> Phantom:
    """A patient with one malignant mass, whose place, size, shape and enhancement follow from the seed."""
    random = np.random.default_rng(seed)
    breasts = [Breast.drawn(random, side) for side in (-1, 1)]
    mass = Mass.drawn(random, breasts[random.integers(2)])
    signal = chest_signal(random, breasts)
    add_neighbour(signal, random, mass)
    add_vessels(signal, random, breasts, mass)
    truth = add_mass(signal, random, mass)
    roi = np.zeros(GRID.shape, bool)
    roi[loose_box(truth)] = True
    strokes = painted_strokes(random, truth)
    gain = _coil_gain(random, breasts)
    phases = [_image(_acquired(random, phase * gain)) for phase in signal]
    return Phantom(phases, _image(truth), _image(strokes), _image(roi))


def _coil_gain(random: np.random.Generator, breasts: list[Breast]) -> Floats:
    """Each breast lies in a coil, whose signal fades towards the back."""
    fading = [1 / (1 + ellipsoid(breast.gland_centre, (150, 115, 110))) for breast in breasts]
    return np.asarray((0.2 + 0.7 * np.hypot(*fading)) * (1 + 0.05 * random_field(random, 110)))


def _acquired(random: np.random.Generator, signal: Floats) -> np.ndarray:
    """Blur, and take the magnitude of a noisy complex signal."""
    for axis in (1, 2):
        signal = ndi.correlate1d(signal, _BLUR, axis)
    real, imaginary = _NOISE * random.standard_normal((2, *signal.shape), np.float32)
    return np.asarray(np.sqrt((signal + real) ** 2 + imaginary**2), np.int16)


def _image(array: np.ndarray) -> sitk.Image:
    return Volume(array, GRID).to_image()
