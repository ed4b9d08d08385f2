"""The paper's method and its comparisons, and the review's methods.

A module is imported when it is first named, which lets the table of methods refer to all of them at no cost.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import (
        comparisons,
        crbm,
        impst_model,
        impst_paper,
        location,
        masses,
        ms,
        multi_view,
        nodules,
        skin,
        unet,
        voxels,
    )

    __all__ = [
        "comparisons",
        "crbm",
        "impst_model",
        "impst_paper",
        "location",
        "masses",
        "ms",
        "multi_view",
        "nodules",
        "skin",
        "unet",
        "voxels",
    ]
else:

    def __getattr__(name):
        if not find_spec(f".{name}", __name__):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f".{name}", __name__)
