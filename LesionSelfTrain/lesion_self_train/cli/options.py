"""Options that several verbs share."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..files.case import CaseFiles
from ..files.cohort import list_cases
from ..settings import Settings

_CHOICES = ("series", "channels", "lesion", "background")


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


def add_choices(parser: ArgumentParser, strokes: bool = True) -> None:
    """Which parts of the files to take."""
    group = parser.add_argument_group("parts of the input")
    group.add_argument("--series", action="append", metavar="NUMBER", help="a DICOM series to take; may be repeated")
    group.add_argument(
        "--channels", type=numbers, metavar="N,N", help="the phases or sequences to keep, in order, counted from 1"
    )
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
    return replace(files, **choices)


def add_cohort(parser: ArgumentParser) -> None:
    parser.add_argument("cases", type=Path, metavar="CASES", help="a CSV manifest, or a folder of case folders")
    parser.add_argument("--strokes", metavar="NAME", help="in each case folder, take the file strokes-NAME")
    add_choices(parser)


def cohort_given(arguments: Namespace, without: Collection[str] = ()) -> list[CaseFiles]:
    return [with_choices(files, arguments) for files in list_cases(arguments.cases, arguments.strokes, without)]


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]
