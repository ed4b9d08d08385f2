"""Segment every case of a cohort, and write one table of lesion counts and volumes. Run it again to resume."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from ..atomic import remove_partial_files
from ..cohort.csv_file import write_table
from ..cohort.results import MEASUREMENTS, RECORDS, Results
from ..files.case import CaseFiles
from ..models.model import load_model
from ..paths.output import check_not_input
from .batch_case import TABLE, Action, Batch, digest
from .cohort_run import Failure, add_workers, run_cases, workers_given
from .options import add_cohort, add_features, add_settings, cohort_given, features_given, settings_given
from .task import Task
from .workers import Cores


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True, help="where the results go")
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="segment each case's box with it; strokes need --strokes"
    )
    parser.add_argument("--measure", action="store_true", help=f"also write {MEASUREMENTS}, as `measure` does")
    add_workers(parser)
    add_cohort(parser)
    add_features(parser)
    add_settings(parser)


def run(arguments: Namespace) -> int:
    results, model, settings = Results(arguments.output), arguments.model, settings_given(arguments)
    folder, features = results.folder, features_given(arguments, wanted=arguments.measure)
    cases = cohort_given(arguments, without=["truth", "seeds"] if model and not arguments.strokes else ["truth"])
    cases = [files for files in cases if not (files.problem and (arguments.cases / files.name).resolve() == folder)]
    workers = workers_given(arguments, len(cases), settings.get("threads", 0))
    task = Task.of({**settings, "threads": workers.threads}, model and load_model(model))
    batch = Batch(folder, task, digest([model]) if model else "", features)
    inputs = [arguments.cases, *filter(None, [model]), *(path for files in cases for path in files.paths)]
    check_not_input([folder / TABLE, folder / MEASUREMENTS, *map(results.mask_path, cases)], inputs)
    with results.open(cases):
        try:
            outcomes = run_cases(batch.run, cases, workers)
            unlisted = list(map(CaseFiles.of, results.unlisted()))
            earlier = run_cases(batch.look_up, unlisted, Cores(1, workers.threads)) if unlisted else []
        finally:
            remove_partial_files(folder)
            remove_partial_files(folder / RECORDS)
        every = list(zip(cases + unlisted, outcomes + earlier, strict=True))
        write_table(folder / TABLE, [batch.row(files, outcome) for files, outcome in every])
        if features or any(record.rows for record in results.records()):
            results.write_table(without=[files.name for files, outcome in every if isinstance(outcome, Failure)])
    counts = Counter(Action.FAILED if isinstance(each, Failure) else each.action for each in outcomes)
    shown = [f"{counts[action]} {action}" for action in Action if counts[action] or action is not Action.EDITED]
    shown += [f"{len(unlisted)} kept from other runs"] if unlisted else []
    print(f"{', '.join(shown)}; see {arguments.output / TABLE}")
    return 1 if counts[Action.FAILED] else 0
