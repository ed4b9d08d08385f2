"""Two ways to choose columns, each given as a scaling that leaves the others out."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from ...crop.samples import Samples
from .classifier import Scaling

_TREE_DEPTH = 5


def by_correlation(samples: Samples) -> Scaling:
    """Add columns while they raise the merit Σᵢ |r(xᵢ, y)| / √(Σᵢⱼ |r(xᵢ, xⱼ)|), with Pearson's r (Hall, 1999)."""
    scaling = Scaling.of(samples.rows)
    rows, labels = scaling(samples.rows), (samples.labels - samples.labels.mean()) / samples.labels.std()
    relevance, redundancy = np.abs(labels @ rows) / len(rows), np.abs(rows.T @ rows) / len(rows)

    def merit(columns: list[int]) -> float:
        return float(relevance[columns].sum() / np.sqrt(redundancy[np.ix_(columns, columns)].sum() + 1e-12))

    chosen: list[int] = []
    while others := [column for column in range(len(relevance)) if column not in chosen]:
        larger = max(([*chosen, column] for column in others), key=merit)
        if merit(larger) <= merit(chosen):
            break
        chosen = larger
    return _only(chosen, scaling)


def by_tree(samples: Samples) -> Scaling:
    """The columns that a CART tree splits on."""
    tree = DecisionTreeClassifier(max_depth=_TREE_DEPTH, class_weight="balanced", random_state=0)
    return _only(np.flatnonzero(tree.fit(samples.rows, samples.labels).feature_importances_), Scaling.of(samples.rows))


def _only(columns: ArrayLike, scaling: Scaling) -> Scaling:
    return Scaling(scaling.centre, scaling.weight * np.isin(np.arange(len(scaling.weight)), columns))
