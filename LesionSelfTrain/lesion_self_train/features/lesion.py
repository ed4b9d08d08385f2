"""The paper's 39 features over a whole lesion, and its shape.

The steps and their codes are those of the IBSI reference manual, arXiv:1612.07003: interpolation (VTM2) with the
grids' centres aligned (3WE3), discretisation to a fixed bin number (K15C) or size (Q3RU), and texture matrices that
are merged over all directions in 3D (IAZD).
"""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..image.grid import Grid, box_shape, widened
from ..image.inputs import channels_of, mask_of
from ..image.resample import as_shares, in_standard_order, labels_on, values_on
from ..image.volume import Image, Volume
from ..limits import check_crop_size
from .ibsi import FEATURES
from .lesion_texture import lesion_texture
from .statistics import lesion_statistics

MOST_LEVELS = 2048
USUAL_BIN_COUNT = 32


@dataclass(frozen=True, kw_only=True)
class FeatureSettings:
    """See `lesion_features`."""

    bin_width: float | None = None
    bin_count: int | None = None
    bin_start: float | None = None
    resample: float | None = None

    def __post_init__(self) -> None:
        for name in ("bin_width", "bin_start", "resample"):
            value, lowest = getattr(self, name), -np.inf if name == "bin_start" else 0
            if value is not None and not (isinstance(value, Real) and lowest < float(value) < np.inf):
                raise InputError(f"The {name} cannot be {value!r}; give a number{'' if lowest else ' above 0'}.")
        count: object = self.bin_count
        if count is not None and not (isinstance(count, Integral) and 2 <= int(count) <= MOST_LEVELS):
            raise InputError(f"The bin_count cannot be {count!r}; give a whole number from 2 to {MOST_LEVELS}.")
        if self.bin_width and count:
            raise InputError("The bins have both a width and a count; give one of them.")
        if self.bin_start is not None and not self.bin_width:
            raise InputError("Bins of a fixed count start at the lesion's lowest value; give bin_start with a width.")
        if not self.bin_width:
            object.__setattr__(self, "bin_count", count or USUAL_BIN_COUNT)


def lesion_features(
    image: Image,
    mask: Image,
    bin_width: float | None = None,
    *,
    bin_count: int | None = None,
    bin_start: float | None = None,
    resample: float | None = None,
) -> dict[str, float]:
    """The shape, intensity and texture features of all of `mask`, under IBSI's names and codes.

    Args:
        image: An RGB image counts by its mean. Missing values count only in the shape.
        mask: Its non-zero voxels are the lesion. It may be on another grid, and is brought onto the image's.
        bin_width: Grey levels of this width, for calibrated intensities such as CT's.
        bin_count: Or this many over the lesion's range; 32 if neither is given.
        bin_start: Where the first bin of a fixed width starts, if not at the lesion's lowest value.
        resample: First interpolate image and mask linearly to cubes of this many millimetres.
    """
    settings = FeatureSettings(bin_width=bin_width, bin_count=bin_count, bin_start=bin_start, resample=resample)
    lesion = mask_of(mask, "lesion")
    values = features_of(Volume.of(image), lesion, settings) if lesion else {}
    if not values:
        raise InputError("The mask marks no voxel of the image; give the lesion's mask, in the image's place.")
    return {FEATURES[key].title(key): value for key, value in values.items()}


def features_of(image: Volume, mask: Volume, settings: FeatureSettings) -> dict[str, float]:
    """By the keys of `FEATURES`, in their order. Empty if the mask holds no voxel of the image."""
    from .shape import flat_shape_features, shape_features  # scikit-image is not there until Slicer has installed it

    image = in_standard_order(image)
    lesion = _on_grid(mask, _resampled(image.grid, settings.resample), interpolate=bool(settings.resample))
    if lesion is None:
        return {}
    channels = [values_on(lesion.grid, channel)[lesion.array] for channel in channels_of(image)]
    values = np.asarray(np.mean(channels, axis=0, dtype=np.float64))
    flat, known = 1 in image.grid.shape, np.isfinite(values)
    found = flat_shape_features(lesion, image.grid.shape.index(1)) if flat else shape_features(lesion, values)
    if known.any():
        levels, count = _discretised(values[known], settings)
        grey, inside = np.zeros(lesion.grid.shape, np.min_scalar_type(count)), lesion.array.copy()
        inside[lesion.array] = known
        grey[inside] = levels
        texture = lesion_statistics(values[known]) | lesion_texture(grey, count)
        found |= {name: value[0] for name, value in texture.items()}
    return {key: float(found[key]) for key in FEATURES if key in found}


def _resampled(grid: Grid, spacing: float | None) -> Grid:
    """⌈n s / spacing⌉ voxels along each axis, around the same centre. A single slice stays as it is."""
    if spacing is None:
        return grid
    shape = np.array(grid.shape)
    steps = np.where(shape > 1, spacing / grid.spacing, 1)
    counts = np.ceil(shape / steps - 1e-6).clip(1, 2**31)
    to_old = np.diag([*steps, 1])
    to_old[:3, 3] = (shape - 1 - steps * (counts - 1)) / 2
    return Grid(tuple(counts.astype(int).tolist()), grid.to_world @ to_old)


def _on_grid(mask: Volume, grid: Grid, interpolate: bool) -> Volume | None:
    box = grid.box_around(mask.grid)
    if 0 in box_shape(box):
        return None
    grid = grid.cropped(widened(box, 1, grid))
    check_crop_size(int(np.prod(grid.shape, dtype=float)), 1)
    if not interpolate:
        return Volume(labels_on(grid, mask), grid).trimmed()
    return Volume(values_on(grid, as_shares(mask), 0) >= 0.5, grid).trimmed()


def _discretised(values: NDArray[np.float64], settings: FeatureSettings) -> tuple[NDArray[np.float64], int]:
    """Levels from 1, and their number: ⌊(x - min) / width⌋ + 1, or ⌊count (x - min) / (max - min)⌋ + 1 up to count."""
    lowest = values.min() if settings.bin_start is None else settings.bin_start
    if count := settings.bin_count:
        return np.minimum(np.floor(count * (values - lowest) / (np.ptp(values) or 1)) + 1, count), count
    levels = np.floor((values - lowest).clip(0) / (settings.bin_width or 1)) + 1
    if levels.max() > MOST_LEVELS:
        raise InputError(
            f"The lesion spans {levels.max():,.0f} bins of {settings.bin_width:g} and the limit is {MOST_LEVELS:,}; "
            "give wider bins, or their count."
        )
    return levels, int(levels.max())
