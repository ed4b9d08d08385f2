"""Options that several verbs share."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..features.lesion import FeatureSettings
from ..files.case import CaseFiles
from ..files.cohort import list_cases
from ..settings import Settings

_CHOICES = ("series", "channels", "lesion", "background", "times")


def add_settings(parser: ArgumentParser, leave_out: Collection[str] = ()) -> None:
    """One option for each field of `Settings`, which checks the values."""
    group = parser.add_argument_group("settings")
    for setting in fields(Settings):
        if setting.name in leave_out:
            continue
        kind, help = type(setting.default), setting.metadata["help"]
        if "choices" in setting.metadata:
            help += f" One of: {', '.join(map(str, setting.metadata['choices']))}."
        elif "limits" in setting.metadata:
            help += " From {:g} to {:g}.".format(*setting.metadata["limits"])
        how: dict[str, Any] = {"type": kind, "metavar": "NAME" if kind is str else "N"}
        group.add_argument(
            "--" + setting.name.replace("_", "-"),
            default=SUPPRESS,
            help=f"{help} Default: {setting.default}.".replace("%", "%%"),
            **{"action": BooleanOptionalAction} if kind is bool else how,
        )


def settings_given(arguments: Namespace) -> dict[str, Any]:
    """The settings that the user gave, checked before any file is read."""
    given = {
        setting.name: getattr(arguments, setting.name) for setting in fields(Settings) if setting.name in arguments
    }
    Settings(**given)
    return given


def add_features(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("features")
    group.add_argument("--bin-count", type=int, metavar="N", help="grey levels over each lesion's range; default: 32")
    group.add_argument("--bin-width", type=float, metavar="N", help="or levels of this width, as suits CT")
    group.add_argument("--bin-start", type=float, metavar="N", help="where those start; default: the lesion's lowest")
    group.add_argument("--resample", type=float, metavar="MM", help="first interpolate to cubes of this size")


def features_given(arguments: Namespace, wanted: bool) -> FeatureSettings | None:
    given = {setting.name: getattr(arguments, setting.name) for setting in fields(FeatureSettings)}
    if not wanted and (unused := [name for name, value in given.items() if value is not None]):
        option = unused[0].replace("_", "-")
        raise InputError(f"No features are measured, so --{option} would do nothing; ask for them, or leave it out.")
    return FeatureSettings(**given) if wanted else None


def add_choices(parser: ArgumentParser, strokes: bool = True) -> None:
    """Which parts of the files to take."""
    group = parser.add_argument_group("parts of the input")
    group.add_argument("--series", action="append", metavar="NUMBER", help="a DICOM series to take; may be repeated")
    group.add_argument(
        "--channels", type=numbers, metavar="N,N", help="the phases or sequences to keep, in order, counted from 1"
    )
    group.add_argument(
        "--phases",
        action="store_true",
        help="the images are the phases of a DCE scan in time order, whatever their names",
    )
    group.add_argument("--times", type=seconds, metavar="S,S", help="the phases' times, from the one before contrast")
    for name, usual in (("lesion", "Lesion or 1"), ("background", "Background or 2")) if strokes else ():
        group.add_argument(
            f"--{name}",
            action="append",
            metavar="NAME",
            help=f"the segment or label value of the {name} strokes, if not {usual}; may be repeated",
        )


def with_choices(files: CaseFiles, arguments: Namespace) -> CaseFiles:
    """What a manifest says about a case comes before the options."""
    choices: dict[str, Any] = {
        name: getattr(files, name) or tuple(getattr(arguments, name, None) or ()) for name in _CHOICES
    }
    return replace(files, **choices, phases=files.phases or arguments.phases)


def add_cohort(parser: ArgumentParser) -> None:
    parser.add_argument("cases", type=Path, metavar="CASES", help="a CSV manifest, or a folder of case folders")
    parser.add_argument("--strokes", metavar="NAME", help="in each case folder, take the file strokes-NAME")
    add_choices(parser)


def cohort_given(arguments: Namespace, without: Collection[str] = ()) -> list[CaseFiles]:
    return [with_choices(files, arguments) for files in list_cases(arguments.cases, arguments.strokes, without)]


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def seconds(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]
