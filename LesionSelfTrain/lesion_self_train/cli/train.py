"""Learn a model for `apply` and `batch`. Cases with strokes or a truth are labelled; those with a box alone are not."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..atomic import replacing
from ..baselines.options import LOSSES, TrainingOptions
from ..files.case import CaseFiles
from ..files.cohort import list_cases
from ..methods import METHODS, Needs
from ..models.case import Case
from ..models.settings import check_saves_model
from ..models.training import train
from ..paths.output import check_not_input
from ..settings import Settings
from .bar import progress_bar
from .options import add_cohort, add_settings, cohort_given, settings_given, with_choices


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="MODEL", required=True, help="the .json file to write")
    parser.add_argument("--unlabelled", type=Path, metavar="CASES", help="further cases, of which only boxes are used")
    add_cohort(parser)
    add_settings(parser, leave_out=["fill_holes", "smallest_lesion"])
    add_training_options(parser)


def add_training_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("training a network")
    group.add_argument("--steps", type=int, metavar="N", help="of gradient descent; by default a few hundred")
    group.add_argument("--loss", choices=LOSSES, default=TrainingOptions.loss, help="default: %(default)s")
    group.add_argument("--from-scratch", action="store_true", help="start from random weights, not the stock ones")


def training_options_given(arguments: Namespace) -> dict[str, Any]:
    return {option.name: getattr(arguments, option.name) for option in fields(TrainingOptions)}


def run(arguments: Namespace) -> int:
    settings = settings_given(arguments) | training_options_given(arguments)
    method = METHODS[settings.get("method", Settings.method)]
    check_saves_model(method.name)
    cases = cohort_given(arguments, without=["seeds"] if method.needs is Needs.CASES else [])
    labelled = [files for files in cases if files.seeds or files.truth or files.problem]
    unlabelled = [files for files in cases if files not in labelled]
    if arguments.unlabelled:
        further = list_cases(arguments.unlabelled, without=["seeds", "truth"])
        unlabelled += [with_choices(files, arguments) for files in further]
    lists = filter(None, [arguments.cases, arguments.unlabelled])
    check_not_input([arguments.output], [*lists, *(path for files in labelled + unlabelled for path in files.paths)])
    with_labels, without_labels = _Reader(labelled), _Reader(unlabelled)
    with replacing(arguments.output) as partial, progress_bar() as progress:  # so a bad output is known before training
        train(with_labels, without_labels, progress, **settings).save(partial)
    print(f"Trained {method.name} on {with_labels.read} labelled and {without_labels.read} unlabelled case(s)")
    return 0


@dataclass
class _Reader:
    """Reads one case at a time, and only if the method asks for it."""

    cases: list[CaseFiles]
    read: int = 0

    def __len__(self) -> int:
        return len(self.cases)

    def __iter__(self) -> Iterator[Case]:
        for files in self.cases:
            self.read += 1
            yield files.read()
