"""A trained classifier: a scaling of the columns, and a rule on the scaled rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...image.volume import Floats
from ...rounds import Round

Rule = Callable[[Floats], NDArray[np.floating]]
"""From standardised rows to each one's probability of being lesion."""

_FLAT = 1e-5  # a column that varies less than this holds only rounding error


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
