"""Segment the lesion that strokes or a box mark, and print the count and volume."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .options import add_choices, add_settings, settings_given
from .single import add_files, segment_one
from .task import Task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", type=Path, metavar="FILE", help="the strokes: a .seg.nrrd, or a label image")
    add_files(parser)
    add_choices(parser)
    add_settings(parser)


def run(arguments: Namespace) -> int:
    return segment_one(arguments, Task.of(settings_given(arguments)), seeds=arguments.seeds)
