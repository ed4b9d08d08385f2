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

    `code` is "module:function" within this package. For a method that needs strokes or a box, the function is
    an `Estimator`.
    """

    name: str
    summary: str
    needs: Needs
    code: str
    saves_model: bool = False

    def load(self) -> Any:
        module, function = self.code.split(":")
        return getattr(import_module(f".{module}", __package__), function)


METHODS = {
    method.name: method
    for method in (
        Method("impst", "Self-training with a geodesic second opinion", Needs.STROKES, "impst:estimate", True),
        Method("impst-paper", "IMPST as published", Needs.STROKES, "impst_paper:estimate", True),
    )
}
