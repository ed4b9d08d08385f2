"""Segment lesions from a click or a few strokes.

Public names load at first use, so that importing the package costs nothing and needs no other library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .errors import CancelledError as CancelledError
    from .errors import InputError as InputError
    from .evaluate.measures import score as score
    from .evaluate.study import compare as compare
    from .features.lesion import lesion_features as lesion_features
    from .features.texture import texture_features as texture_features
    from .followup.follow_up import follow_up as follow_up
    from .impst.self_training import ImpstClassifier as ImpstClassifier
    from .models.case import Case as Case
    from .models.model import Model as Model
    from .models.model import load_model as load_model
    from .models.training import train as train
    from .result import Result as Result
    from .segmenter import Segmenter as Segmenter
    from .segmenter import refine as refine
    from .segmenter import segment as segment
    from .settings import Settings as Settings

_MODULE_OF = {
    "CancelledError": "errors",
    "Case": "models.case",
    "ImpstClassifier": "impst.self_training",
    "InputError": "errors",
    "Model": "models.model",
    "Result": "result",
    "Segmenter": "segmenter",
    "Settings": "settings",
    "compare": "evaluate.study",
    "follow_up": "followup.follow_up",
    "lesion_features": "features.lesion",
    "load_model": "models.model",
    "refine": "segmenter",
    "score": "evaluate.measures",
    "segment": "segmenter",
    "texture_features": "features.texture",
    "train": "models.training",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
