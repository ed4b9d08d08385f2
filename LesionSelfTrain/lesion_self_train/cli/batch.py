"""Segment every case of a cohort, and write one table of lesion counts and volumes. Run it again to resume."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from ..atomic import remove_partial_files
from ..cohort.csv_file import write_table
from ..models.model import load_model
from ..paths.output import check_not_input
from .batch_case import Batch, Outcome, Status, digest
from .options import add_cohort, add_settings, cohort_given, settings_given
from .recipe import Recipe
from .workers import Cluster, Cores

TABLE = "lesions.csv"
_CRASHED = "Its worker died, most likely for lack of memory; use fewer --jobs, or a smaller box."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True, help="where the results go")
    parser.add_argument("--model", type=Path, metavar="FILE", help="segment each case's box with it, without strokes")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, default=0, metavar="N", help="cases at a time; default: one for each core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must see the same files")
    add_cohort(parser)
    add_settings(parser)


def run(arguments: Namespace) -> int:
    folder, model, settings = arguments.output.resolve(), arguments.model, settings_given(arguments)
    cases = cohort_given(arguments, without=["truth", "seeds"] if model else ["truth"])
    cases = [files for files in cases if not (files.problem and (arguments.cases / files.name).resolve() == folder)]
    workers = _workers(arguments, settings.get("threads", 0), len(cases))
    recipe = Recipe({**settings, "threads": workers.threads}, model and load_model(model))
    batch = Batch(folder, recipe, digest([model]) if model else "")
    inputs = [arguments.cases, *filter(None, [model]), *(path for files in cases for path in files.paths)]
    check_not_input([folder / TABLE, *map(batch.output_of, cases)], inputs)
    folder.mkdir(parents=True, exist_ok=True)
    outcomes: dict[str, Outcome] = {}
    for files, outcome in tqdm(workers.finished(batch.run, cases), total=len(cases), unit="case", disable=None):
        outcomes[files.name] = outcome = outcome or Outcome(Status.FAILED, problem=_CRASHED)
        if outcome.status is Status.FAILED:
            tqdm.write(f"{files.name}: {outcome.problem}", file=sys.stderr)
    write_table(folder / TABLE, [batch.row(files, outcomes[files.name]) for files in cases])
    remove_partial_files(folder)
    counts = Counter(outcome.status for outcome in outcomes.values())
    print(", ".join(f"{counts[status]} {status.value}" for status in Status) + f"; see {arguments.output / TABLE}")
    return 1 if counts[Status.FAILED] else 0


def _workers(arguments: Namespace, threads: int, cases: int) -> Cores | Cluster:
    if arguments.scheduler:
        return Cluster(arguments.scheduler, threads or 1)
    return Cores.shared(cpu_count(), arguments.jobs, threads, cases)
