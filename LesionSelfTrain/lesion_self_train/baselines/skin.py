"""The review's methods for skin lesions."""

import numpy as np
from scipy import ndimage as ndi
from skimage.segmentation import morphological_chan_vese, slic
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale

from ..crop.crop import Crop
from ..crop.samples import Samples, drawn
from ..crop.seeds import Seeds
from ..features.matrix import TextureMatrix
from ..image.scales import blurred
from ..image.volume import Floats
from ..progress import Progress
from .classifiers.classifier import Scaling
from .classifiers.densities import kernel_density
from .classifiers.exemplars import support_vector_machine
from .gabor import gabor_energies
from .intensities import denoised_rows
from .otsu import Contrast, otsu_thresholds
from .working_grid import on_working_grid

_VOXELS = 30_000
_HAIR = (1, 5, 5)  # a median over this window removes it
_CONTOUR_STEPS = 20
_SUPERPIXELS = 600
_SEED_VOXELS = 200
_COOCCURRENCE = ("contrast", "correlation", "energy", "homogeneity", "entropy")


@on_working_grid()
def density(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """Maximum likelihood: p(colour | lesion) / (p(colour | lesion) + p(colour | skin))."""
    colours = denoised_rows(crop)
    if colours.shape[1] > 3:
        colours = minmax_scale(PCA(3, svd_solver="covariance_eigh").fit_transform(colours))
    lesion, skin = (kernel_density(colours, mask.ravel()) for mask in (seeds.lesion, seeds.background))
    return np.asarray(lesion / (lesion + skin))


@on_working_grid(_VOXELS)
def otsu_contour(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """The most lesion-like of three Otsu classes starts a Chan-Vese contour (Márquez-Neila et al., 2014)."""
    values = ndi.median_filter(Contrast.of(crop, seeds).values(crop), _HAIR).squeeze()
    lesion = values >= max(otsu_thresholds(values[crop.inside.squeeze()], 3), default=np.inf)
    if values.ndim > 1:
        # scikit-image alternates two smoothing operators across calls; an even count makes every run the same.
        lesion = morphological_chan_vese(values, _CONTOUR_STEPS, lesion, smoothing=2)
    return blurred(lesion.reshape(crop.grid.shape), 1)


@on_working_grid(_VOXELS)
def gabor_svm(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """Superpixels are the candidate regions; each is described by its mean colour and texture."""
    count = min(_SUPERPIXELS, crop.inside.size)
    parts = slic(crop.channels, count, 0.3, convert2lab=False, start_label=0, channel_axis=0).ravel()
    texture = TextureMatrix(crop, _COOCCURRENCE).rows(np.arange(parts.size), progress)
    maps = [*crop.channels, *gabor_energies(crop.channels.mean(axis=0)), *texture.T]
    rows = np.array([ndi.mean(each.ravel(), parts, np.arange(parts.max() + 1)) for each in maps], np.float32).T
    lesion, skin = (rows[parts[drawn(mask, _SEED_VOXELS)]] for mask in (seeds.lesion, seeds.background))
    # Seeds avoid the outline, so on their own scale every superpixel near it would be an outlier.
    classifier = support_vector_machine(Samples.of_classes(lesion, skin), Scaling.of(rows))
    return np.asarray(classifier(rows)[parts])
