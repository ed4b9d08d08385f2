"""Outline a lesion in the later exam."""

from collections.abc import Sequence

import numpy as np

from ..image.alignment import Matrix
from ..image.inputs import Images, channels_of
from ..image.volume import Volume
from ..settings import Settings
from .tracking import carried


class Outliner:
    def __init__(self, earlier_images: Images, images: Images, settings: Settings) -> None:
        self._grid = channels_of(images)[0].grid

    def followed(self, earlier: Volume, movement: Matrix, others: Sequence[Volume]) -> Volume | None:
        """The `earlier` mask, shifted and scaled by `movement`."""
        return carried(earlier, movement, self._grid)

    def found(self, rough: Volume, others: Sequence[Volume]) -> Volume | None:
        """A new lesion, on the later image's grid."""
        return carried(rough, np.eye(4), self._grid)
