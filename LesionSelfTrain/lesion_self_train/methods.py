"""The table of methods. It names their modules without importing them, so reading it is free."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from importlib import import_module
from typing import Any

from .errors import InputError


class Needs(Enum):
    """What a method learns from."""

    STROKES = "strokes"
    BOX = "a box"
    CASES = "labelled cases"


@dataclass(frozen=True)
class Method:
    """One way to segment.

    `code` and `learner` are "module:name" within this package. `code` is an `Estimator`, which a method that needs
    labelled cases lacks; `learner` is a `Learner`, for a method that `train` accepts.
    """

    name: str
    family: str
    summary: str
    needs: Needs
    code: str | None = None
    learner: str | None = None
    saves_model: bool = False

    def load(self) -> Any:
        return _loaded(self.code)

    def load_learner(self) -> Any:
        return _loaded(self.learner)


def _loaded(code: str | None) -> Any:
    if code is None:
        return None
    module, name = code.split(":")
    return getattr(import_module(f".{module}", __package__), name)


def _paper(name: str, summary: str, code: str, saves_model: bool) -> Method:
    """A voxel classifier, which learns from strokes on the image that it labels or on another."""
    return Method(name, "paper", summary, Needs.STROKES, code, code, saves_model)


def _taught(name: str, family: str, summary: str, learner: str) -> Method:
    return Method(name, family, summary, Needs.CASES, learner=learner, saves_model=True)


METHODS = {
    method.name: method
    for method in (
        Method(
            "impst",
            "impst",
            "Self-training with a geodesic second opinion",
            Needs.STROKES,
            "impst.pipeline:estimate",
            "models.impst_model:learner",
            saves_model=True,
        ),
        _paper("impst-paper", "IMPST as published", "baselines.impst_paper:estimate", saves_model=True),
        _paper(
            "self-training",
            "Self-training with no second opinion",
            "baselines.comparisons:self_training",
            saves_model=True,
        ),
        _paper("bayes", "A Bayes classifier on texture", "baselines.comparisons:bayes", saves_model=True),
        _paper("knn", "10 nearest neighbours on texture", "baselines.comparisons:knn", saves_model=False),
        _paper("svm", "A support vector machine on texture", "baselines.comparisons:svm", saves_model=False),
        Method(
            "fuzzy-c-means",
            "paper",
            "Two fuzzy clusters of intensity",
            Needs.BOX,
            "baselines.comparisons:fuzzy_c_means",
        ),
        Method(
            "texture-svm", "ms", "Texture, an SVM and false-positive removal", Needs.STROKES, "baselines.ms:texture_svm"
        ),
        Method("em", "ms", "Expectation maximisation of a tissue mixture", Needs.STROKES, "baselines.ms:em"),
        Method(
            "fuzzy-connectedness",
            "ms",
            "The strongest path to a stroke",
            Needs.STROKES,
            "baselines.ms:fuzzy_connectedness",
        ),
        Method("anomaly", "ms", "What is unlike the background strokes", Needs.STROKES, "baselines.ms:anomaly"),
        _taught("otsu-forest", "breast", "Otsu candidates and a random forest", "baselines.masses:forest"),
        _taught("otsu-network", "breast", "Otsu candidates and a neural network", "baselines.masses:network"),
        _taught("mtann", "lung", "A neural network regressed on raw patches", "baselines.nodules:mtann"),
        _taught("mtsvr", "lung", "Support vector regression on raw patches", "baselines.nodules:mtsvr"),
        Method("density", "skin", "Colour densities and maximum likelihood", Needs.STROKES, "baselines.skin:density"),
        Method("otsu-contour", "skin", "Multi-Otsu and an active contour", Needs.BOX, "baselines.skin:otsu_contour"),
        Method(
            "gabor-svm",
            "skin",
            "Gabor and co-occurrence texture with an SVM",
            Needs.STROKES,
            "baselines.skin:gabor_svm",
        ),
    )
}


def methods_named(names: Iterable[str]) -> list[Method]:
    """The methods with these names, or of these families, each once; "all" is every one."""
    chosen: dict[str, Method] = {}
    for name in names:
        members = {key: method for key, method in METHODS.items() if name in (key, method.family, "all")}
        if not members:
            known = dict.fromkeys([*METHODS, *(method.family for method in METHODS.values()), "all"])
            raise InputError(f"There is no method or family {name!r}; choose from {', '.join(known)}.")
        chosen |= members
    return list(chosen.values())
