"""A random forest, kept as plain arrays so that it can be saved as data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from ...crop.samples import Samples
from ...image.volume import Floats
from .classifier import Classifier, Scaling

_TREES = 100
_DEPTH = 8


@dataclass(frozen=True, eq=False)
class Forest:
    """Arrays indexed (tree, node). A row goes left if its column is at most the threshold; a leaf leads to itself."""

    column: Floats
    threshold: Floats
    left: Floats
    right: Floats
    probability: Floats

    def __post_init__(self) -> None:
        children = np.array([self.left, self.right])
        if min(children.min(), self.column.min()) < 0 or children.max() >= children.shape[-1]:
            raise ValueError("a branch leads out of its tree")

    def __call__(self, rows: Floats) -> NDArray[np.floating]:
        trees = np.arange(len(self.column))
        nodes = np.zeros((len(rows), len(trees)), int)
        for _ in range(_DEPTH):
            values = np.take_along_axis(rows, self.column[trees, nodes].astype(int).clip(max=rows.shape[1] - 1), axis=1)
            goes_left = values <= self.threshold[trees, nodes]
            nodes = np.where(goes_left, self.left[trees, nodes], self.right[trees, nodes]).astype(int)
        return np.asarray(self.probability[trees, nodes].mean(axis=1).clip(0, 1))


def random_forest(samples: Samples, scaling: Scaling) -> Classifier:
    trained = RandomForestClassifier(_TREES, max_depth=_DEPTH, class_weight="balanced", random_state=0)
    return Classifier(scaling, forest_of(trained.fit(scaling(samples.rows), samples.labels)))


def forest_of(trained: RandomForestClassifier) -> Forest:
    trees = [estimator.tree_ for estimator in trained.estimators_]
    arrays = np.zeros((5, len(trees), max(tree.node_count for tree in trees)), np.float32)
    for number, tree in enumerate(trees):
        children = np.where(tree.feature < 0, np.arange(tree.node_count), [tree.children_left, tree.children_right])
        arrays[:, number, : tree.node_count] = tree.feature.clip(0), tree.threshold, *children, tree.value[:, 0, 1]
    return Forest(*arrays)
