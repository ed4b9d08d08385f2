"""The default method's self-training, for a marked lesion and for all lesions alike."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..crop.samples import drawn
from ..image.volume import Floats, Mask
from ..progress import Progress
from ..settings import Settings
from .classifier import AppearanceClassifier
from .self_training import NO_LABEL, ImpstClassifier
from .texture import chosen_features

_ROUNDS = 3  # more measure no better
_LABELLED = 100  # of each class
_POOL = 4_000
_TEXTURE_LIMIT = 3  # standard deviations

Opinion = Callable[[AppearanceClassifier], NDArray[np.integer]]


class SelfTraining:
    """A table with a row for each voxel, and the classifier that IMPST trains on it.

    Columns are given as (column, voxel), and masks are flat. `prior` holds the log-odds from a voxel's place.
    """

    def __init__(
        self, intensities: Floats, texture: Floats, prior: Floats, lesion: Mask, background: Mask, settings: Settings
    ) -> None:
        texture = _standardised(texture).clip(-_TEXTURE_LIMIT, _TEXTURE_LIMIT)
        texture = texture[chosen_features(texture[:, lesion], texture[:, background], settings)]
        self.rows = np.vstack([_standardised(intensities), texture, prior]).T
        self._labelled = drawn(lesion, _LABELLED), drawn(background, _LABELLED)
        self._settings = settings
        self._prototype = AppearanceClassifier(len(intensities))

    def run(self, unlabelled: Mask, opinion: Opinion, progress: Progress) -> ImpstClassifier:
        """`opinion` gives every voxel a tentative label, having heard the round's classifier."""
        settings, groups = self._settings, [*self._labelled, drawn(unlabelled, _POOL)]
        voxels, labels = np.concatenate(groups), np.repeat([1, 0, NO_LABEL], [len(group) for group in groups])
        rounds = min(_ROUNDS, settings.max_rounds)
        impst = ImpstClassifier(self._prototype, confidence=settings.confidence, max_rounds=rounds, reconsider=True)
        second_opinion = (lambda classifier: opinion(classifier)[voxels]) if settings.second_opinion else None
        return impst.fit(self.rows[voxels], labels, second_opinion, progress)


def _standardised(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=1, keepdims=True)
    return np.asarray(centred / (centred.std(axis=1, keepdims=True) + 1e-6))
