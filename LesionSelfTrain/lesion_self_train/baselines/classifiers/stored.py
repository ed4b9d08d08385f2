"""The classifiers that a model file may hold, as named arrays."""

from ..parameters import Parameters, Shapes, checked_group, grouped
from .bayes import Discriminant
from .classifier import Classifier, Scaling
from .forest import Forest
from .perceptron import FourierRegression, NetworkClassifier, NetworkRegression

_KINDS: dict[type, str] = {
    Discriminant: "discriminant",
    NetworkClassifier: "network-classifier",
    NetworkRegression: "network-regression",
    FourierRegression: "fourier-regression",
    Forest: "forest",
}


def parameters_of(classifier: Classifier) -> Parameters:
    return grouped("scaling", vars(classifier.scaling)) | grouped(_KINDS[type(classifier.rule)], vars(classifier.rule))


def classifier_from(parameters: Parameters, columns: int) -> Classifier:
    """Raises KeyError or ValueError for arrays that do not fit."""
    scaling = Scaling(**checked_group(parameters, "scaling", {"centre": (columns,), "weight": (columns,)}))
    groups = {name.partition(".")[0] for name in parameters}
    for rule, kind in _KINDS.items():
        if kind in groups:
            return Classifier(scaling, rule(**checked_group(parameters, kind, _shapes(rule, columns))))
    raise ValueError("its classifier is of an unknown kind")


def _shapes(rule: type, columns: int) -> Shapes:
    if rule is Discriminant:
        return {"weights": (columns,), "bias": ()}
    if rule is Forest:
        return dict.fromkeys(("column", "threshold", "left", "right", "probability"), ("trees", "nodes"))
    return {"hidden": (columns, "units"), "hidden_bias": ("units",), "output": ("units",), "output_bias": ()}
