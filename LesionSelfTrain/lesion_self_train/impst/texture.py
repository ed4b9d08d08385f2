"""The texture features that the default method's classifier sees."""

import numpy as np

from ..crop.crop import Crop
from ..features.names import TEXTURE_FEATURES
from ..features.texture import Texture
from ..image.scales import coarse_shape, resized
from ..image.volume import Floats, Mask
from ..settings import Settings
from .opinion import patch_channels

COMPACT = ("standard_deviation", "skewness", "contrast", "entropy")
"""Four that say little about each other or about the intensity, and cost the least."""

_VOXELS = 9_000  # on a grid of this size the window follows the lesion's scale
_SCALE = 0.15  # windows straddle the outline, so the ridge must shrink texture more than intensity
_OUTLIER = 3  # standard deviations


def candidate_features(settings: Settings) -> tuple[str, ...]:
    return {"none": (), "compact": COMPACT}.get(settings.texture, TEXTURE_FEATURES)


def texture_columns(crop: Crop, lesion: Mask) -> Floats:
    """Features of the channels' mean, indexed (feature, voxel) on the grid of `lesion`, which ranks them."""
    settings, names = crop.settings, candidate_features(crop.settings)
    if not names:
        return np.empty((0, lesion.size), np.float32)

    def compute() -> Floats:
        channels = min(crop.channels, patch_channels(crop), key=np.size)
        maps = Texture(resized(channels.mean(axis=0), coarse_shape(crop.grid, _VOXELS)), names, settings).everywhere()
        return resized(maps, lesion.shape).reshape(len(names), -1)

    columns = crop.cache.get(("texture maps", names, settings.window, settings.levels, settings.window_3d), compute)
    return chosen_columns(columns, lesion.ravel(), settings)


def chosen_columns(columns: Floats, lesion: Mask, settings: Settings) -> Floats:
    """All the candidates or, if they are to be ranked, the best few by Fisher's ratio; standardised and shrunk."""
    columns = columns - columns.mean(axis=1, keepdims=True)
    columns = (columns / (columns.std(axis=1, keepdims=True) + 1e-6)).clip(-_OUTLIER, _OUTLIER)
    if settings.texture == "ranked" and 0 < lesion.sum() < lesion.size:
        inside, outside = columns[:, lesion], columns[:, ~lesion]
        ratio = (inside.mean(axis=1) - outside.mean(axis=1)) ** 2 / (inside.var(axis=1) + outside.var(axis=1) + 1e-6)
        columns = columns[np.argsort(-ratio, kind="stable")[: len(COMPACT)]]
    return np.asarray(_SCALE * columns)
