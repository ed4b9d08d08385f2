"""Choose voxels to train on, and hold their rows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..image.volume import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of features. A label is 1 for lesion, 0 for background and -1 for unlabelled, or a teacher's value."""

    rows: Floats
    labels: NDArray[Any]

    @classmethod
    def of_classes(cls, lesion: Floats, background: Floats) -> Samples:
        return cls(np.concatenate([lesion, background]), np.repeat([1, 0], [len(lesion), len(background)]))

    @classmethod
    def joined(cls, parts: Iterable[Samples]) -> Samples:
        rows, labels = zip(*((part.rows, part.labels) for part in parts), strict=True)
        return cls(np.concatenate(rows), np.concatenate(labels))


def drawn(mask: Mask, most: int) -> Indices:
    """Flat indices of up to `most` of the mask's voxels, the same on every run."""
    indices = np.flatnonzero(mask)
    if len(indices) <= most:
        return indices
    return np.sort(np.random.default_rng(0).choice(indices, most, replace=False, shuffle=False))
