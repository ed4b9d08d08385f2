"""The table of methods. Each one's code is imported at first use, so reading the table loads no library."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from importlib.util import find_spec
from typing import TYPE_CHECKING

from . import baselines
from .errors import InputError

if TYPE_CHECKING:
    from .baselines.learner import Learner
    from .estimate import Estimator

_TEXTURE = ("window", "levels", "window_3d")
_SELF_TRAINING = (*_TEXTURE, "confidence", "max_rounds", "second_opinion")


class Needs(Enum):
    """What a method learns from."""

    STROKES = "strokes"
    BOX = "a box"
    CASES = "labelled cases"


class Extent(Enum):
    """How much of a case a method trains on."""

    ROI = auto()
    SURROUNDINGS = auto()  # of each lesion, with room to frame it in many ways
    IMAGE = auto()  # which its model then needs too, with no roi


@dataclass(frozen=True)
class Method:
    """One way to segment."""

    name: str
    family: str
    summary: str
    needs: Needs
    estimator: Callable[[], Estimator] | None = None  # absent if it needs labelled cases
    learner: Callable[[], Learner] | None = None  # present if `train` accepts it
    trains_with: tuple[str, ...] = ()  # the settings that its training obeys, beyond those that every training does
    keeps_voxels: bool = False  # its model holds patients' voxels
    extent: Extent = Extent.ROI
    needs_torch: bool = False  # to train; every model is applied without it

    @property
    def saves_model(self) -> bool:
        return self.learner is not None and not self.keeps_voxels

    def load(self) -> Estimator:
        if self.estimator is None:
            raise InputError(f"The method {self.name} learns from labelled cases; train it, then apply the model.")
        return self.estimator()

    def load_learner(self) -> Learner:
        if self.learner is None:
            trainable = ", ".join(name for name, method in METHODS.items() if method.learner)
            raise InputError(f"The method {self.name} has nothing to train; choose one of {trainable}.")
        return self.learner()

    @property
    def is_installed(self) -> bool:
        return not self.needs_torch or find_spec("torch") is not None

    def check_installed(self) -> None:
        if not self.is_installed:
            raise InputError(f'Training {self.name} needs PyTorch; run: pip install "lesion-self-train[networks]"')


def _default() -> Estimator:
    from .impst.pipeline import estimate

    return estimate


def _paper(
    name: str,
    summary: str,
    code: Callable[[], baselines.voxels.VoxelLearner],
    trains_with: tuple[str, ...] = _TEXTURE,
    keeps_voxels: bool = False,
) -> Method:
    """A voxel classifier, which learns from seeds on the image that it labels or on another."""
    return Method(name, "paper", summary, Needs.STROKES, code, code, trains_with, keeps_voxels)


def _seeded(name: str, family: str, summary: str, estimator: Callable[[], Estimator]) -> Method:
    return Method(name, family, summary, Needs.STROKES, estimator)


def _unseeded(name: str, family: str, summary: str, estimator: Callable[[], Estimator]) -> Method:
    return Method(name, family, summary, Needs.BOX, estimator)


def _trained(
    name: str, family: str, summary: str, learner: Callable[[], Learner], trains_with: tuple[str, ...] = ()
) -> Method:
    return Method(name, family, summary, Needs.CASES, None, learner, trains_with)


def _network(name: str, summary: str, learner: Callable[[], Learner], extent: Extent) -> Method:
    options = ("steps", "loss", "from_scratch")
    return Method(name, "networks", summary, Needs.CASES, None, learner, options, extent=extent, needs_torch=True)


METHODS = {
    method.name: method
    for method in (
        Method(
            "impst",
            "impst",
            "Self-training with a network as the second opinion",
            Needs.STROKES,
            _default,
            lambda: baselines.impst_model.learner,
            (*_SELF_TRAINING, "texture"),
        ),
        _paper("impst-paper", "IMPST as published", lambda: baselines.impst_paper.impst, _SELF_TRAINING),
        _paper(
            "self-training",
            "Self-training with no second opinion",
            lambda: baselines.comparisons.self_training,
            _SELF_TRAINING,
        ),
        _paper("bayes", "A Bayes classifier on texture", lambda: baselines.comparisons.bayes),
        _paper("knn", "10 nearest neighbours on texture", lambda: baselines.comparisons.knn, keeps_voxels=True),
        _paper("svm", "A support vector machine on texture", lambda: baselines.comparisons.svm, keeps_voxels=True),
        _unseeded(
            "fuzzy-c-means", "paper", "Two fuzzy clusters of intensity", lambda: baselines.comparisons.fuzzy_c_means
        ),
        _seeded("texture-svm", "ms", "Texture, an SVM and false-positive removal", lambda: baselines.ms.texture_svm),
        _seeded("em", "ms", "Expectation maximisation of a tissue mixture", lambda: baselines.ms.em),
        _seeded(
            "fuzzy-connectedness", "ms", "The strongest path to a stroke", lambda: baselines.ms.fuzzy_connectedness
        ),
        _seeded("anomaly", "ms", "What is unlike the background strokes", lambda: baselines.ms.anomaly),
        _trained(
            "otsu-forest", "breast", "Otsu candidates and a random forest", lambda: baselines.masses.forest, _TEXTURE
        ),
        _trained(
            "otsu-network", "breast", "Otsu candidates and a neural network", lambda: baselines.masses.network, _TEXTURE
        ),
        _trained("mtann", "lung", "A neural network regressed on raw patches", lambda: baselines.nodules.mtann),
        _trained("mtsvr", "lung", "Support vector regression on raw patches", lambda: baselines.nodules.mtsvr),
        _seeded("density", "skin", "Colour densities and maximum likelihood", lambda: baselines.skin.density),
        _unseeded("otsu-contour", "skin", "Multi-Otsu and an active contour", lambda: baselines.skin.otsu_contour),
        _seeded("gabor-svm", "skin", "Gabor and co-occurrence texture with an SVM", lambda: baselines.skin.gabor_svm),
        _network(
            "unet",
            "The default method with a U-Net trained on your cases",
            lambda: baselines.unet.learner,
            Extent.SURROUNDINGS,
        ),
        _network(
            "location-unet",
            "A U-Net that knows each voxel's place in the brain",
            lambda: baselines.location.learner,
            Extent.IMAGE,
        ),
        _network(
            "multi-view", "A 2D U-Net on three views, fused", lambda: baselines.multi_view.learner, Extent.SURROUNDINGS
        ),
        _trained(
            "crbm",
            "networks",
            "A convolutional restricted Boltzmann machine",
            lambda: baselines.crbm.learner,
            ("steps",),
        ),
    )
}


def methods_named(names: Iterable[str]) -> list[Method]:
    """The methods with these names, or of these families, each once; "all" is every one that can run here."""
    chosen: dict[str, Method] = {}
    for name in names:
        matching = {key: method for key, method in METHODS.items() if name in (key, method.family, "all")}
        if not matching:
            known = dict.fromkeys([*METHODS, *(method.family for method in METHODS.values()), "all"])
            raise InputError(f"There is no method or family {name!r}; choose from {', '.join(known)}.")
        chosen |= {key: method for key, method in matching.items() if name != "all" or method.is_installed}
    return list(chosen.values())
