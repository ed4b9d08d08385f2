"""Score several methods on a cohort."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..methods import methods_named
from ..models.settings import split_settings
from ..progress import Progress, part_of, silent
from .cohort import Cohort, Source
from .measures import TOLERANCE, check_tolerance
from .plans import cross_validation, paper_protocol
from .records import Record, Study
from .scoring import CaseScorer

FOLDS = 3
SPLITS = 10
TRACED = 20
_MOST = 1000
_PICTURED = 10


def compare(
    cases: Mapping[str, Source],
    methods: str | Iterable[str] = ("impst", "paper"),
    *,
    protocol: bool = False,
    splits: int | None = None,
    traced: int = TRACED,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    progress: Progress = silent,
    **settings: Any,
) -> Study:
    """Run each method on each case, and score it within the case's roi.

    Args:
        cases: By name, each a `Case` with its truth, or a function that reads one, which keeps memory flat.
        methods: Names or families. The others are tested against the first.
        protocol: Follow the paper's experiment instead of using each case's seeds.
        splits: The protocol's random splits, or else the folds for methods that need labelled cases.
        traced: On how many cases to follow the error through the self-training rounds.
        tolerance: Of the surface Dice, in mm.
        seed: Of the splits.
        settings: Fields of `Settings` and `TrainingOptions`, such as `scope`. Each method takes those that it has.

    A case or a run that fails becomes a record with its `problem`, and the rest go on.
    """
    base, options = split_settings(settings)
    chosen = methods_named([methods] if isinstance(methods, str) else methods)
    splits = (SPLITS if protocol else FOLDS) if splits is None else splits
    if not chosen:
        raise InputError("There is no method to compare; name at least one.")
    for method in chosen:
        method.check_installed()
    _check_range("splits", splits, 1 if protocol else 2, _MOST)
    _check_range("traced cases", traced, 0, _MOST)
    _check_range("seed", seed, 0, 2**32)
    check_tolerance(tolerance)
    cohort = Cohort.checked(cases, part_of(progress, 0, 0.05))
    trials = (paper_protocol if protocol else cross_validation)(cohort, chosen, splits, seed, base, options)
    tested = [name for name in cohort.summaries if any(name in trial.tested for trial in trials)]
    to_trace, to_picture = _spread(tested, traced), _spread(tested, _PICTURED)
    records = [Record(name, "", problem=problem) for name, problem in cohort.problems.items()]
    for done, name in enumerate(tested):
        scorer = CaseScorer(cohort, name, base, tolerance, as_published=protocol)
        own = [trial for trial in trials if name in trial.tested]
        for step, trial in enumerate(own):
            progress(0.05 + 0.95 * (done + step / len(own)) / len(tested), f"Case {done + 1} of {len(tested)}")
            first_of_method = all(earlier.method is not trial.method for earlier in own[:step])
            records.append(scorer.record(trial, name in to_trace, name in to_picture and first_of_method))
    return Study([method.name for method in chosen], records, base)


def _spread(names: Sequence[str], count: int) -> set[str]:
    return {names[index] for index in np.linspace(0, len(names) - 1, count).round().astype(int)}


def _check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InputError(f"The {name} cannot be {value}; give a whole number from {lowest} to {highest}.")
