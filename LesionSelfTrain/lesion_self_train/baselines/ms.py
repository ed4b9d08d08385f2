"""The review's methods for multiple sclerosis lesions."""

import numpy as np
from scipy.stats import chi2

from ..crop.crop import Crop
from ..crop.samples import drawn
from ..crop.seeds import Seeds, completed_seeds
from ..estimate import Estimate
from ..features.names import COOCCURRENCE, RUN_LENGTH
from ..image.volume import Floats
from ..progress import Progress
from .brain import on_preprocessed_brain
from .classifiers.densities import mixture, squared_distance
from .classifiers.exemplars import support_vector_machine
from .classifiers.fuzzy import connectedness
from .false_positives import without_false_positives
from .intensities import denoised_rows
from .otsu import Contrast
from .voxels import Supervised
from .working_grid import on_working_grid

_VOXELS = 1_000_000  # these lesions are small, and intensities are cheap
_SAMPLE = 2000
_TISSUES = 6
_NORMAL_TISSUES = 3
_STRAY = 0.05  # of the background is taken to fall in any tissue, so one with few lesion seeds stays background
_ANOMALOUS = 0.05  # the tail probability from which a voxel is unlike the background

_texture_classifier = Supervised(features=("mean", *COOCCURRENCE, *RUN_LENGTH), classifier=support_vector_machine)


@on_preprocessed_brain
def texture_svm(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
    probability = _texture_classifier(crop, seeds, progress).probability
    return Estimate(without_false_positives(probability, crop, completed_seeds(seeds, crop)))


@on_preprocessed_brain
@on_working_grid(_VOXELS)
def em(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """The mixture sees no labels; the seeds then say how much of each of its tissues is lesion."""
    rows = denoised_rows(crop)
    lesion, background, anywhere = (rows[drawn(m, _SAMPLE)] for m in (seeds.lesion, seeds.background, crop.inside))
    # Lesions are too rare to get a component of their own from an even sample.
    tissues = mixture(np.concatenate([anywhere, np.resize(lesion, (_SAMPLE // 5, rows.shape[1]))]), _TISSUES)
    in_lesion, in_background = (tissues.predict_proba(part).mean(axis=0) for part in (lesion, background))
    return np.asarray(tissues.predict_proba(rows) @ (in_lesion / (in_lesion + in_background + _STRAY)))


@on_preprocessed_brain
@on_working_grid(_VOXELS)
def fuzzy_connectedness(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """A voxel's affinity says how much more it looks like the lesion seeds than like the background's."""
    rows = denoised_rows(crop)
    to_lesion = squared_distance(rows, mixture(rows[drawn(seeds.lesion, _SAMPLE)], 1))
    to_background = squared_distance(rows, mixture(rows[drawn(seeds.background, _SAMPLE)], _NORMAL_TISSUES))
    affinity = ((to_background + 1) / (to_background + to_lesion + 2)).reshape(crop.grid.shape)
    affinity[seeds.background | seeds.excluded] = 0
    progress(0.5, "Following paths")
    starts = seeds.lesion
    if crop.settings.scope == "all":
        starts = starts | (affinity >= np.quantile(affinity[starts], 0.75))
    return connectedness(affinity.astype(np.float32), starts)


@on_preprocessed_brain
@on_working_grid(_VOXELS)
def anomaly(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """Learns from the background alone. The lesion seeds only rule out the opposite anomaly, such as air."""
    rows = denoised_rows(crop)
    distance = squared_distance(rows, mixture(rows[drawn(seeds.background, _SAMPLE)], _NORMAL_TISSUES))
    values = Contrast.of(crop, seeds).values(crop)
    distance *= (values > np.median(values[seeds.background])).ravel()
    return np.asarray(distance / (distance + chi2.isf(_ANOMALOUS, rows.shape[1])))
