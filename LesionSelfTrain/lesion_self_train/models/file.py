"""The model file: JSON that holds names and numbers, all checked on the way in."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import replacing
from ..baselines.learner import Predictor
from ..baselines.parameters import Parameters, grouped
from ..errors import InputError
from ..image.volume import Floats
from ..methods import METHODS
from ..settings import FEATURE_SETTINGS, Settings

FORMAT = "lesion-self-train model"
VERSION = 2
MOST_BYTES = 2**24
MOST_CHANNELS = 64
_LARGEST_NUMBER = 1e9
_FLOAT32 = np.dtype("<f4")

type Contents = tuple[str, int, Mapping[str, Any], Predictor]


def write_model(
    path: Path, method: str, channels: int, feature_settings: Mapping[str, Any], predictor: Predictor
) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "method": method,
        "channels": channels,
        "feature_settings": dict(feature_settings),
        "parameters": {name: _encoded(array) for name, array in predictor.parameters().items()},
    }
    text = json.dumps(document, default=np.generic.item)
    _contents(text.encode(), path.name)  # never write what could not be read back
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


def read_model(path: Path) -> Contents:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"The model {path.name} cannot be read ({error.strerror}); check its path.") from error
    return _contents(data, path.name)


def _contents(data: bytes, name: str) -> Contents:
    if len(data) > MOST_BYTES:
        raise InputError(f"{name} is over the {MOST_BYTES >> 20} MiB that a model may take; choose a saved model.")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a model file, or is cut short; choose a saved model, or copy it again.")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(f"{name} has a model format newer than {VERSION}; update LesionSelfTrain to use it.")
    try:
        return _checked(document)
    except KeyError as error:
        raise InputError(f"The model {name} is damaged (it lacks {error}); train it again.") from error
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"The model {name} cannot be used ({error}); train it again.") from error


def _checked(document: dict[str, Any]) -> Contents:
    method, channels = document["method"], document["channels"]
    if document["version"] not in (1, VERSION):
        raise ValueError("its format version is unknown")
    if method not in METHODS or not METHODS[method].saves_model:
        raise ValueError("its method is unknown")
    if type(channels) is not int or not 1 <= channels <= MOST_CHANNELS:
        raise ValueError(f"a model has 1 to {MOST_CHANNELS} channels")
    feature_settings = {name: document["feature_settings"][name] for name in FEATURE_SETTINGS}
    try:
        Settings(**feature_settings)
    except InputError:
        raise ValueError("its feature settings are out of range") from None
    if document["version"] == 1:
        parameters = _version_1_parameters(document)
    else:
        parameters = {name: _decoded(entry) for name, entry in dict(document["parameters"]).items()}
    for name, array in parameters.items():
        if not (np.abs(array) <= _LARGEST_NUMBER).all():
            raise ValueError(f"its {name} holds a number out of range")
    return method, channels, feature_settings, METHODS[method].load_learner().restored(parameters, channels)


def _encoded(array: Floats) -> dict[str, object]:
    return {"shape": array.shape, "float32": b64encode(array.astype(_FLOAT32).tobytes()).decode()}


def _decoded(entry: dict[str, Any]) -> Floats:
    """Memory is taken for the bytes that are present, never for the declared shape."""
    return (
        np.frombuffer(b64decode(entry["float32"], validate=True), _FLOAT32).astype(np.float32).reshape(entry["shape"])
    )


def _version_1_parameters(document: dict[str, Any]) -> Parameters:
    """Version 1 holds one classifier, as nested lists under `scaling` and `rule`."""
    rule = dict(document["rule"])
    kind = rule.pop("kind")
    lists = grouped("scaling", dict(document["scaling"])) | grouped(kind, rule)
    with np.errstate(over="ignore"):
        return {name: np.array(numbers, np.float32) for name, numbers in lists.items()}
