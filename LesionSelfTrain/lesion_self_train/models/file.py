"""The model file: JSON that holds names and numbers, all checked on the way in."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..atomic import replacing
from ..baselines.classifiers.classifier import Classifier
from ..errors import InputError
from ..methods import METHODS
from ..settings import FEATURE_SETTINGS, Settings
from .parts import MOST_CHANNELS, classifier_from, parts_of

FORMAT = "lesion-self-train model"
VERSION = 1
MOST_BYTES = 2**24

Contents = tuple[str, int, Mapping[str, Any], Classifier]


def write_model(
    path: Path, method: str, channels: int, feature_settings: Mapping[str, Any], classifier: Classifier
) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "method": method,
        "channels": channels,
        "feature_settings": dict(feature_settings),
    }
    text = json.dumps(header | parts_of(classifier), default=lambda numbers: numbers.tolist())
    _contents(text.encode(), path.name)  # never write what could not be read back
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


def read_model(path: Path) -> Contents:
    try:
        with path.open("rb") as file:
            return _contents(file.read(MOST_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f"The model {path.name} cannot be read ({error.strerror}); check its path.") from error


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
    if document["version"] != VERSION:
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
    return (
        method,
        channels,
        feature_settings,
        classifier_from(document, METHODS[method].load_learner().columns(channels)),
    )
