"""The table of methods. It names their modules without importing them, so reading it is free."""

from dataclasses import dataclass
from enum import Enum
from importlib import import_module
from typing import Any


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


METHODS = {
    method.name: method
    for method in (
        Method(
            "impst",
            "default",
            "Self-training with a geodesic second opinion",
            Needs.STROKES,
            "impst:estimate",
            "impst_model:learner",
            saves_model=True,
        ),
        _paper("impst-paper", "IMPST as published", "impst_paper:estimate", saves_model=True),
    )
}
