"""Fit a rough mask, or another tool's, to the image, and print the count and volume."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..settings import Settings
from .options import add_choices, add_settings, settings_given
from .single import add_files, segment_one
from .task import Task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--mask", type=Path, metavar="FILE", required=True, help="roughly covers each lesion")
    parser.add_argument("--seeds", type=Path, metavar="FILE", help="strokes to obey as well")
    add_files(parser)
    add_choices(parser)
    add_settings(parser, leave_out=("method", "scope"))


def run(arguments: Namespace) -> int:
    task = Task(Settings(**settings_given(arguments)), rough=arguments.mask)
    return segment_one(arguments, task, seeds=arguments.seeds)
