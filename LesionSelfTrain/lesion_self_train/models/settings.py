"""Which settings training obeys, and which a model then fixes. It loads no library, so a button may ask it.

One rule holds for both: a setting that cannot be obeyed is refused, unless it was left at its default.
"""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from ..baselines.options import TrainingOptions
from ..errors import InputError
from ..methods import METHODS
from ..settings import FEATURE_SETTINGS, PREPARATION, Settings

MODEL_SETTINGS = ("method", *FEATURE_SETTINGS)
"""The settings that a model brings with it."""

_EVERY_TRAINING = ("method", "scope", "threads", *PREPARATION)
_DEFAULTS = vars(Settings()) | vars(TrainingOptions())


def merged(settings: Settings, fixed: Mapping[str, Any]) -> Settings:
    """`settings` with the values that a model fixes."""
    for name, value in fixed.items():
        if getattr(settings, name) not in (value, _DEFAULTS[name]):
            raise InputError(
                f"The model was trained with {name} set to {value}; leave that setting at its default, or train again."
            )
    return replace(settings, **fixed)


def split_settings(given: Mapping[str, Any]) -> tuple[Settings, TrainingOptions]:
    """Keyword arguments as the two objects that hold and check them."""
    options = {option.name: given[option.name] for option in fields(TrainingOptions) if option.name in given}
    return Settings(**{name: given[name] for name in given if name not in options}), TrainingOptions(**options)


def training_settings(settings: Settings, options: TrainingOptions | None = None) -> dict[str, Any]:
    """Of settings that also serve for segmenting, those to pass to `train`."""
    obeyed = (*_EVERY_TRAINING, *METHODS[settings.method].trains_with)
    return {
        name: value for name, value in (vars(settings) | vars(options or TrainingOptions())).items() if name in obeyed
    }


def check_obeyed(settings: Settings, options: TrainingOptions) -> None:
    obeyed = training_settings(settings, options)
    for name, value in (vars(settings) | vars(options)).items():
        if name not in obeyed and value != _DEFAULTS[name]:
            raise InputError(f"Training {settings.method} makes no use of the setting {name}; leave it out.")


def check_saves_model(method: str) -> None:
    """Refuse, before any training, a method whose model could not be saved afterwards."""
    if not METHODS[method].saves_model:
        cause = "holds patients' voxels and is never saved" if METHODS[method].keeps_voxels else "has nothing to train"
        saved = ", ".join(name for name, other in METHODS.items() if other.saves_model)
        raise InputError(f"A model of the method {method} {cause}; choose one of {saved}.")
