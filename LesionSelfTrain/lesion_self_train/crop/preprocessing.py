"""Take noise and coil shading out of a channel."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

from ..image.grid import Grid
from ..image.scales import coarse_shape, resized
from ..image.volume import Floats

_BIAS_VOXELS = 8_000
_N4_ITERATIONS = [15, 15]  # two levels keep the field far smoother than any lesion


def denoised(values: Floats, grid: Grid, kind: str) -> Floats:
    """Filter over the neighbouring voxels, but not across thick slices."""
    near = grid.spacing < 2 * grid.spacing[1:].max()
    if kind == "median":
        return np.asarray(ndi.median_filter(values, 1 + 2 * near))
    return np.asarray(ndi.gaussian_filter(values, 0.7 * near))


def bias_field(values: Floats, grid: Grid) -> Floats:
    """The smooth factor that N4 finds, about 1 on average. An image with no positive signal has none."""
    small = resized(values, coarse_shape(grid, _BIAS_VOXELS))
    flat = small.squeeze()
    if flat.ndim < 2 or flat.min() == flat.max() or flat.mean() <= 0:
        return np.ones_like(values)
    image, signal = sitk.GetImageFromArray(flat), sitk.GetImageFromArray((flat > flat.mean() / 4).astype(np.uint8))
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetMaximumNumberOfIterations(_N4_ITERATIONS)
    n4.SetNumberOfWorkUnits(1)  # its sums would otherwise depend on the number of cores
    n4.Execute(image, signal)
    logarithm = sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)).reshape(small.shape)
    return resized(np.exp(logarithm - logarithm.mean()), values.shape)
