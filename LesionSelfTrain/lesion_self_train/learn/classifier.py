"""Training rows, and the classifier that is made of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..volume import Floats
from .rounds import Round

Rule = Callable[[Floats], NDArray[np.floating]]
"""From standardised rows to each one's probability of being lesion."""

_FLAT = 1e-5  # a column that varies less than this holds only rounding error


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


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises columns. A weight of 0 leaves a column out."""

    centre: Floats
    weight: Floats

    @classmethod
    def of(cls, rows: Floats) -> Scaling:
        spread = rows.std(axis=0)
        return cls(rows.mean(axis=0), (spread > _FLAT) / spread.clip(_FLAT))

    def __call__(self, rows: Floats) -> Floats:
        return (rows - self.centre) * self.weight


@dataclass(frozen=True, eq=False)
class Classifier:
    """From rows of features to each one's probability of being lesion."""

    scaling: Scaling
    rule: Rule
    rounds: tuple[Round, ...] = ()  # of the self-training that made it

    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        return self.rule(self.scaling(rows))
