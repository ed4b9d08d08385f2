"""Segment every case of a cohort, and write one table of lesion counts and volumes. Run it again to resume."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from ..atomic import remove_partial_files
from ..cohort.csv_file import write_table
from ..cohort.results import MEASUREMENTS, RECORDS, Results
from ..models.model import load_model
from ..paths.output import check_not_input
from .batch_case import TABLE, Action, Batch, digest
from .cohort_run import Failure, add_workers, run_cases, workers_given
from .options import add_cohort, add_features, add_settings, cohort_given, features_given, settings_given
from .task import Task


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True, help="where the results go")
    parser.add_argument("--model", type=Path, metavar="FILE", help="segment each case's box with it, without strokes")
    parser.add_argument("--measure", action="store_true", help=f"also write {MEASUREMENTS}, as `measure` does")
    add_workers(parser)
    add_cohort(parser)
    add_features(parser)
    add_settings(parser)


def run(arguments: Namespace) -> int:
    results, model, settings = Results(arguments.output), arguments.model, settings_given(arguments)
    folder, features = results.folder, features_given(arguments, wanted=arguments.measure)
    cases = cohort_given(arguments, without=["truth", "seeds"] if model else ["truth"])
    cases = [files for files in cases if not (files.problem and (arguments.cases / files.name).resolve() == folder)]
    workers = workers_given(arguments, len(cases), settings.get("threads", 0))
    task = Task.of({**settings, "threads": workers.threads}, model and load_model(model))
    batch = Batch(folder, task, digest([model]) if model else "", features)
    inputs = [arguments.cases, *filter(None, [model]), *(path for files in cases for path in files.paths)]
    check_not_input([folder / TABLE, folder / MEASUREMENTS, *map(results.mask_path, cases)], inputs)
    with results.open(cases):
        try:
            outcomes = run_cases(batch.run, cases, workers)
        finally:
            remove_partial_files(folder)
            remove_partial_files(folder / RECORDS)
        write_table(folder / TABLE, list(map(batch.row, cases, outcomes)))
        if features or any(record.rows for record in results.records()):
            failed = [files.name for files, each in zip(cases, outcomes, strict=True) if isinstance(each, Failure)]
            results.write_table(without=failed)
    counts = Counter(Action.FAILED if isinstance(each, Failure) else each.action for each in outcomes)
    shown = [action for action in Action if counts[action] or action is not Action.EDITED]
    print(", ".join(f"{counts[action]} {action}" for action in shown) + f"; see {arguments.output / TABLE}")
    return 1 if counts[Action.FAILED] else 0
