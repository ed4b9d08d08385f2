"""Choose among the 39 texture features for the default method."""

import numpy as np

from ..features.names import TEXTURE_FEATURES
from ..image.volume import Floats
from ..settings import Settings

COMPACT = ("standard_deviation", "skewness", "contrast", "entropy")
"""Four that say little about each other or about the intensity, and cost the least."""


def candidate_features(settings: Settings) -> tuple[str, ...]:
    return {"none": (), "compact": COMPACT}.get(settings.texture, TEXTURE_FEATURES)


def chosen_features(lesion: Floats, background: Floats, settings: Settings) -> list[int]:
    """Of the candidates, given as (feature, voxel) for each class: all, or the best few by Fisher's ratio."""
    if settings.texture != "ranked":
        return list(range(len(lesion)))
    ratio = (lesion.mean(axis=1) - background.mean(axis=1)) ** 2 / (lesion.var(axis=1) + background.var(axis=1) + 1e-6)
    return sorted(np.argsort(-ratio, kind="stable")[: len(COMPACT)].tolist())
