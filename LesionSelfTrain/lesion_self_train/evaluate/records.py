"""What a study found, and its statistics."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import wilcoxon

from ..image.volume import Floats, Labels
from ..settings import Settings

FALSE_POSITIVE_RATES = np.linspace(0, 1, 201) ** 2
"""Where ROC curves are averaged: most densely near 0, where they bend."""

CHECKPOINTS = (0, *(2**power for power in range(11)))
"""The self-training rounds after which the error is taken."""


@dataclass(frozen=True, eq=False)
class Picture:
    """The slice with the most lesion."""

    image: Floats
    overlay: Labels
    spacing: tuple[float, float]  # between rows, and between columns


@dataclass(frozen=True, eq=False)
class Record:
    """One method on one case. With a `problem`, it has no measures."""

    case: str
    method: str
    split: int | None = None
    measures: Mapping[str, float | None] = field(default_factory=dict)
    roc: NDArray[np.float64] | None = None  # true positive rates, at FALSE_POSITIVE_RATES
    errors: Sequence[float] = ()  # at the first CHECKPOINTS, the last of them after the training's end
    picture: Picture | None = None
    problem: str = ""


@dataclass(frozen=True)
class Difference:
    """A method less the study's first, over the cases that both were scored on."""

    mean: float
    cases: int
    p: float  # Wilcoxon's two-sided signed-rank test, with Holm's correction for the number of methods


@dataclass(frozen=True)
class Study:
    """A case that was tested in several splits counts once in every statistic, by its mean."""

    methods: Sequence[str]
    records: Sequence[Record]
    settings: Settings

    def values(self, method: str, measure: str) -> dict[str, float]:
        """By case, where the measure has a value."""
        return self._by_case(method, lambda record: record.measures.get(measure))

    def mean_and_sd(self, method: str, measure: str) -> tuple[float | None, float | None]:
        values = list(self.values(method, measure).values())
        return float(np.mean(values)) if values else None, float(np.std(values, ddof=1)) if values[1:] else None

    def differences(self, measure: str) -> dict[str, Difference]:
        first, *others = (self.values(method, measure) for method in self.methods)
        paired = {
            method: np.array([values[case] - first[case] for case in shared])
            for method, values in zip(self.methods[1:], others, strict=True)
            if (shared := [case for case in values if case in first])
        }
        raw = np.array([wilcoxon(steps).pvalue if steps.any() else 1 for steps in paired.values()], float)
        return {
            method: Difference(float(steps.mean()), len(steps), p)
            for (method, steps), p in zip(paired.items(), _holm(raw).tolist(), strict=True)
        }

    def mean_roc(self, method: str) -> NDArray[np.float64] | None:
        return self._mean_curve(method, lambda record: record.roc)

    def mean_errors(self, method: str) -> NDArray[np.float64] | None:
        """The share of voxels labelled wrongly at each checkpoint. A training that has ended keeps its last error."""
        length = max(len(record.errors) for record in self.records)
        return self._mean_curve(
            method, lambda each: np.pad(each.errors, (0, length - len(each.errors)), "edge") if each.errors else None
        )

    def _mean_curve(self, method: str, curve_of: Callable[[Record], Any]) -> NDArray[np.float64] | None:
        curves = list(self._by_case(method, curve_of).values())
        return np.mean(curves, axis=0) if curves else None

    def _by_case(self, method: str, value_of: Callable[[Record], Any]) -> dict[str, Any]:
        found = defaultdict(list)
        for record in self.records:
            if record.method == method and (value := value_of(record)) is not None:
                found[record.case].append(value)
        return {case: np.mean(values, axis=0) for case, values in found.items()}


def _holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
