"""The review's methods for multiple sclerosis lesions."""

import numpy as np
from scipy.stats import chi2

from ..clean.false_positives import without_false_positives
from ..features.intensities import denoised_rows
from ..features.names import COOCCURRENCE, RUN_LENGTH
from ..learn.densities import mixture, squared_distance
from ..learn.exemplars import support_vector_machine
from ..learn.fuzzy import connectedness
from ..learn.opinions.otsu import Contrast
from ..learn.samples import drawn
from ..prepare.marks import Marks, with_examples
from ..prepare.region import Region
from ..progress import Progress
from ..volume import Floats
from .estimate import Estimate
from .voxels import Supervised
from .working import on_working_grid

_VOXELS = 1_000_000  # these lesions are small, and intensities are cheap
_SAMPLE = 2000
_TISSUES = 6
_NORMAL_TISSUES = 3
_STRAY = 0.05  # of the background is taken to fall in any tissue, so one with few lesion marks stays background
_ANOMALOUS = 0.05  # the tail probability from which a voxel is unlike the background

_texture_classifier = Supervised(features=("mean", *COOCCURRENCE, *RUN_LENGTH), classifier=support_vector_machine)


def texture_svm(region: Region, marks: Marks, progress: Progress) -> Estimate:
    probability = _texture_classifier(region, marks, progress).probability
    return Estimate(without_false_positives(probability, region, with_examples(marks, region)))


@on_working_grid(_VOXELS)
def em(region: Region, marks: Marks, progress: Progress) -> Floats:
    """The mixture sees no labels; the marks then say how much of each of its tissues is lesion."""
    rows = denoised_rows(region)
    lesion, background, anywhere = (rows[drawn(m, _SAMPLE)] for m in (marks.lesion, marks.background, region.inside))
    # Lesions are too rare to get a component of their own from an even sample.
    tissues = mixture(np.concatenate([anywhere, np.resize(lesion, (_SAMPLE // 5, rows.shape[1]))]), _TISSUES)
    in_lesion, in_background = (tissues.predict_proba(part).mean(axis=0) for part in (lesion, background))
    return np.asarray(tissues.predict_proba(rows) @ (in_lesion / (in_lesion + in_background + _STRAY)))


@on_working_grid(_VOXELS)
def fuzzy_connectedness(region: Region, marks: Marks, progress: Progress) -> Floats:
    """A voxel's affinity says how much more it looks like the lesion strokes than like the background's."""
    rows = denoised_rows(region)
    to_lesion = squared_distance(rows, mixture(rows[drawn(marks.lesion, _SAMPLE)], 1))
    to_background = squared_distance(rows, mixture(rows[drawn(marks.background, _SAMPLE)], _NORMAL_TISSUES))
    affinity = ((to_background + 1) / (to_background + to_lesion + 2)).reshape(region.grid.shape)
    affinity[marks.background | marks.excluded] = 0
    progress(0.5, "Following paths")
    seeds = marks.lesion
    if region.settings.scope == "all":
        seeds = seeds | (affinity >= np.quantile(affinity[seeds], 0.75))
    return connectedness(affinity.astype(np.float32), seeds)


@on_working_grid(_VOXELS)
def anomaly(region: Region, marks: Marks, progress: Progress) -> Floats:
    """Learns from the background alone. The lesion's marks only rule out the opposite anomaly, such as air."""
    rows = denoised_rows(region)
    distance = squared_distance(rows, mixture(rows[drawn(marks.background, _SAMPLE)], _NORMAL_TISSUES))
    values = Contrast.of(region, marks).values(region)
    distance *= (values > np.median(values[marks.background])).ravel()
    return np.asarray(distance / (distance + chi2.isf(_ANOMALOUS, rows.shape[1])))
