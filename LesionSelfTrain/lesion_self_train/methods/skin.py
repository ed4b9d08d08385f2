"""The review's methods for skin lesions."""

import numpy as np
from scipy import ndimage as ndi
from skimage.segmentation import morphological_chan_vese, slic
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale

from ..features.gabor import gabor_energies
from ..features.intensities import denoised_rows
from ..features.table import TextureTable
from ..learn.classifier import Scaling
from ..learn.densities import kernel_density
from ..learn.exemplars import support_vector_machine
from ..learn.opinions.otsu import Contrast, otsu_thresholds
from ..learn.samples import Samples, drawn
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..prepare.scales import blurred
from ..progress import Progress
from ..volume import Floats
from .working import on_working_grid

_VOXELS = 30_000
_HAIR = (1, 5, 5)  # a median over this window removes it
_CONTOUR_STEPS = 20
_SUPERPIXELS = 600
_STROKE_VOXELS = 200
_COOCCURRENCE = ("contrast", "correlation", "energy", "homogeneity", "entropy")


@on_working_grid()
def density(region: Region, marks: Marks, progress: Progress) -> Floats:
    colours = denoised_rows(region)
    if colours.shape[1] > 3:
        colours = minmax_scale(PCA(3, svd_solver="covariance_eigh").fit_transform(colours))
    lesion, skin = (kernel_density(colours, mask.ravel()) for mask in (marks.lesion, marks.background))
    return np.asarray(lesion / (lesion + skin))


@on_working_grid(_VOXELS)
def otsu_contour(region: Region, marks: Marks, progress: Progress) -> Floats:
    """The most lesion-like of three Otsu classes starts a Chan-Vese contour."""
    values = ndi.median_filter(Contrast.of(region, marks).values(region), _HAIR).squeeze()
    lesion = values >= max(otsu_thresholds(values[region.inside.squeeze()], 3), default=np.inf)
    if values.ndim > 1:
        # scikit-image alternates two smoothing operators across calls; an even count makes every run the same.
        lesion = morphological_chan_vese(values, _CONTOUR_STEPS, lesion, smoothing=2)
    return blurred(lesion.reshape(region.grid.shape), 1)


@on_working_grid(_VOXELS)
def gabor_svm(region: Region, marks: Marks, progress: Progress) -> Floats:
    """Superpixels are the candidate regions; each is described by its mean colour and texture."""
    count = min(_SUPERPIXELS, region.inside.size)
    parts = slic(region.channels, count, 0.3, convert2lab=False, start_label=0, channel_axis=0).ravel()
    texture = TextureTable(region, _COOCCURRENCE).rows(np.arange(parts.size), progress)
    maps = [*region.channels, *gabor_energies(region.channels.mean(axis=0)), *texture.T]
    rows = np.array([ndi.mean(each.ravel(), parts, np.arange(parts.max() + 1)) for each in maps], np.float32).T
    lesion, skin = (rows[parts[drawn(mask, _STROKE_VOXELS)]] for mask in (marks.lesion, marks.background))
    # Strokes avoid the outline, so on their own scale every superpixel near it would be an outlier.
    classifier = support_vector_machine(Samples.of_classes(lesion, skin), Scaling.of(rows))
    return np.asarray(classifier(rows)[parts])
