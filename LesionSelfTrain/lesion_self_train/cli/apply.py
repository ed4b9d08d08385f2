"""Segment with a trained model, from a box or strokes, and print the count and volume."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..models.model import load_model
from ..models.settings import MODEL_SETTINGS
from .options import add_choices, add_settings, settings_given
from .single import add_files, segment_one
from .task import Task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `train` or the Slicer module saved")
    parser.add_argument("--seeds", type=Path, metavar="FILE", help="strokes or a click, with the box or in its place")
    add_files(parser)
    add_choices(parser)
    add_settings(parser, leave_out=MODEL_SETTINGS)


def run(arguments: Namespace) -> int:
    task = Task.of(settings_given(arguments), load_model(arguments.model))
    return segment_one(arguments, task, seeds=arguments.seeds, model=arguments.model)
