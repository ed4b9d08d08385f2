"""Segment the lesion that strokes or a box mark, and print the count and volume."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..settings import Settings
from .options import add_choices, add_settings, settings_given
from .single import add_files, segment_one
from .task import Task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", type=Path, metavar="FILE", help="the strokes: a .seg.nrrd, or a label image")
    parser.add_argument(
        "--previous", type=Path, metavar="FILE", help="an outline to correct; only strokes that contradict it change it"
    )
    add_files(parser)
    add_choices(parser)
    add_settings(parser)


def run(arguments: Namespace) -> int:
    if arguments.previous and not arguments.seeds:
        raise InputError("There are no strokes to correct the outline with; give them with --seeds, or use refine.")
    task = Task(Settings(**settings_given(arguments)), previous=arguments.previous)
    return segment_one(arguments, task, seeds=arguments.seeds)
