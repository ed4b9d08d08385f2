"""A simulated user, for benchmarks and for fitting."""

import numpy as np
from scipy import ndimage as ndi

from ..image.labels import BACKGROUND, LESION, UNLABELLED
from ..image.resample import labels_on
from ..image.volume import Volume
from ..models.case import Case
from .pair import Pair


def with_correction(case: Case, mask: Volume) -> Volume:
    """The case's seeds, and a dab in the deepest error of the slice on which `mask` is most wrong."""
    assert case.truth is not None
    pair = Pair.of(mask, case.truth)
    seeds = (
        labels_on(pair.grid, Volume.of(case.seeds)) if case.seeds is not None else np.zeros(pair.grid.shape, np.uint8)
    )
    wrong = (pair.found != pair.truth) & (seeds == UNLABELLED)
    if case.roi is not None:
        wrong &= labels_on(pair.grid, Volume.of(case.roi)) > 0
    index = wrong.sum(axis=(1, 2)).argmax()
    depth = ndi.distance_transform_edt(wrong[index])
    centre = np.unravel_index(depth.argmax(), depth.shape)
    dab = np.hypot(*(np.indices(depth.shape) - np.reshape(centre, (2, 1, 1)))) < depth.max() / 2
    seeds[index][dab] = BACKGROUND if pair.found[index][centre] else LESION
    return Volume(seeds, pair.grid)
