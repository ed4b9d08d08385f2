"""The classifiers that a model file may hold, and the sizes that it may declare for them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..baselines.classifiers.bayes import Discriminant
from ..baselines.classifiers.classifier import Classifier, Scaling
from ..baselines.classifiers.forest import Forest
from ..baselines.classifiers.perceptron import FourierRegression, NetworkClassifier, NetworkRegression

MOST_CHANNELS = 64
_MOST = {"units": 1024, "trees": 256, "nodes": 1024}
_LARGEST_NUMBER = 1e9

Shapes = Mapping[str, tuple[str, ...]]

_SCALING: Shapes = {"centre": ("columns",), "weight": ("columns",)}
_LINE: Shapes = {"weights": ("columns",), "bias": ()}
_LAYERS: Shapes = {"hidden": ("columns", "units"), "hidden_bias": ("units",), "output": ("units",), "output_bias": ()}
_TREES: Shapes = dict.fromkeys(("column", "threshold", "left", "right", "probability"), ("trees", "nodes"))
_RULES: Mapping[str, tuple[type, Shapes]] = {
    "discriminant": (Discriminant, _LINE),
    "network-classifier": (NetworkClassifier, _LAYERS),
    "network-regression": (NetworkRegression, _LAYERS),
    "fourier-regression": (FourierRegression, _LAYERS),
    "forest": (Forest, _TREES),
}


def parts_of(classifier: Classifier) -> dict[str, Any]:
    (kind,) = (kind for kind, (rule, _) in _RULES.items() if type(classifier.rule) is rule)
    return {"scaling": vars(classifier.scaling), "rule": {"kind": kind, **vars(classifier.rule)}}


def classifier_from(document: Mapping[str, Any], columns: int) -> Classifier:
    """Raises KeyError, TypeError or ValueError for parts that do not fit."""
    if document["rule"]["kind"] not in _RULES:
        raise ValueError("its classifier is of an unknown kind")
    rule, shapes = _RULES[document["rule"]["kind"]]
    sizes = {"columns": columns}
    scaling = Scaling(**_arrays(document["scaling"], _SCALING, sizes))
    return Classifier(scaling, rule(**_arrays(document["rule"], shapes, sizes)))


def _arrays(part: Mapping[str, Any], shapes: Shapes, sizes: dict[str, int]) -> dict[str, Any]:
    """Axes of one name must agree in length, which `sizes` records."""
    arrays = {}
    for name, axes in shapes.items():
        array = np.array(part[name], np.float64)
        if array.shape != tuple(map(sizes.setdefault, axes, array.shape)) or array.ndim != len(axes) or not array.size:
            raise ValueError(f"its {name} has the wrong shape")
        if not (np.abs(array) <= _LARGEST_NUMBER).all():
            raise ValueError(f"its {name} holds a number out of range")
        arrays[name] = array.astype(np.float32)
    for axis, most in _MOST.items():
        if sizes.get(axis, 0) > most:
            raise ValueError(f"it has {sizes[axis]:,} {axis} and the limit is {most:,}")
    return arrays
