"""The one settings object behind the API, the command line and the panel."""

from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from .errors import InputError
from .methods import METHODS

PREPARATION = ("denoise", "correct_bias", "normalise")
FEATURE_SETTINGS = (*PREPARATION, "window", "levels", "window_3d")
"""The settings that change a voxel's features. A model file keeps them."""

_ACCEPTED: dict[type, type] = {int: Integral, float: Real}


def _setting(default: Any, label: str, help: str, **allowed: Any) -> Any:
    """A field whose metadata builds its control; `allowed` is `choices=` or `limits=(lowest, highest)`."""
    return field(default=default, metadata={"label": label, "help": help, **allowed})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to segment. The defaults suit every modality."""

    method: str = _setting("impst", "Method", "The segmentation method.", choices=tuple(METHODS))
    scope: str = _setting(
        "marked", "Find", "The lesions that strokes touch, or all lesions like them.", choices=("marked", "all")
    )
    denoise: str = _setting(
        "none", "Denoising", "A 3-voxel filter for each channel.", choices=("none", "gaussian", "median")
    )
    correct_bias: bool = _setting(False, "Correct bias", "Even out an MRI coil's shading with N4.")
    normalise: str = _setting(
        "robust",
        "Normalisation",
        "Scale by the range without outliers, or by the full one.",
        choices=("robust", "full"),
    )
    texture: str = _setting(
        "compact",
        "Texture features",
        "For impst: four fixed ones, the four of the 39 that part the strokes best, all 39, or none.",
        choices=("compact", "ranked", "all", "none"),
    )
    window: int = _setting(5, "Texture window", "The texture window's width in voxels.", choices=(3, 5, 7, 9, 11))
    levels: int = _setting(8, "Grey levels", "Grey levels of the texture matrices.", limits=(2, 32))
    window_3d: bool = _setting(False, "3D window", "Take texture from a cube rather than from a square in the slice.")
    confidence: float = _setting(
        0.9, "Confidence", "The probability that a voxel needs to join the training set.", limits=(0.5, 1.0)
    )
    max_rounds: int = _setting(
        400, "Most rounds", "Self-training stops here at the latest; impst stops at 2.", limits=(0, 1000)
    )
    second_opinion: bool = _setting(
        True, "Second opinion", "For impst: a voxel joins only if the second opinion agrees."
    )
    fill_holes: bool = _setting(True, "Fill holes", "Count what the lesion encloses, such as necrosis, as lesion.")
    smallest_lesion: float = _setting(
        3.0, "Smallest lesion", "Unmarked findings under this volume, in mm³, are dropped.", limits=(0.0, 1e6)
    )
    threads: int = _setting(0, "Threads", "Threads to use, up to 8; 0 takes one for each core.", limits=(0, 256))

    def __post_init__(self) -> None:
        for setting in fields(self):
            _check(setting, getattr(self, setting.name))


def _check(setting: Field[Any], value: Any) -> None:
    kind: type = type(setting.default)
    allowed = isinstance(value, _ACCEPTED.get(kind, kind))
    if "choices" in setting.metadata:
        allowed = allowed and value in setting.metadata["choices"]
        cure = "one of " + ", ".join(map(str, setting.metadata["choices"]))
    elif "limits" in setting.metadata:
        lowest, highest = setting.metadata["limits"]
        allowed = allowed and lowest <= value <= highest
        cure = f"a {'whole ' if kind is int else ''}number from {lowest:g} to {highest:g}"
    else:
        cure = "True or False"
    if not allowed:
        raise InputError(f"The setting {setting.name} cannot be {value!r}; give {cure}.")
