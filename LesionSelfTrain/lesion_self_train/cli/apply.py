"""Segment the lesion in a box with a trained model, and print the count and volume."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..models.model import load_model
from ..models.settings import MODEL_SETTINGS
from .options import add_choices, add_settings, settings_given
from .single import add_files, segment_one
from .task import Task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` or the Slicer module saved")
    add_files(parser)
    add_choices(parser, strokes=False)
    add_settings(parser, leave_out=MODEL_SETTINGS)


def run(arguments: Namespace) -> int:
    return segment_one(
        arguments, Task.of(settings_given(arguments), load_model(arguments.model)), model=arguments.model
    )
