"""What `batch` and `measure` share: workers, a progress bar, and going on past a bad case."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import SimpleITK as sitk
from joblib import cpu_count
from tqdm import tqdm

from ..errors import InputError
from ..files.case import CaseFiles
from .workers import Cluster, Cores

_CRASHED = "Its worker died, most likely for lack of memory; use fewer --jobs, or a smaller box."


@dataclass(frozen=True)
class Failure:
    problem: str


def add_workers(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, default=0, metavar="N", help="cases at a time; default: one for each core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must see the same files")


def workers_given(arguments: Namespace, cases: int, threads: int = 0) -> Cores | Cluster:
    if arguments.scheduler:
        return Cluster(arguments.scheduler, threads or 1)
    return Cores.shared(cpu_count(), arguments.jobs, threads, cases)


def run_cases[Outcome](
    work: Callable[[CaseFiles], Outcome], cases: Sequence[CaseFiles], workers: Cores | Cluster
) -> list[Outcome | Failure]:
    """The outcomes in the cases' order. Each failure is reported as it happens."""
    outcomes: dict[str, Outcome | Failure] = {}
    with closing(workers.finished(partial(_guarded, work, workers.threads), cases)) as finished:
        for files, outcome in tqdm(finished, total=len(cases), unit="case", disable=None):
            outcomes[files.name] = outcome = Failure(_CRASHED) if outcome is None else outcome
            if isinstance(outcome, Failure):
                tqdm.write(f"{files.name}: {outcome.problem}", file=sys.stderr)
    return [outcomes[files.name] for files in cases]


def _guarded[Outcome](work: Callable[[CaseFiles], Outcome], threads: int, files: CaseFiles) -> Outcome | Failure:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
    try:
        return work(files)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:  # whatever befalls one case, the others go on
        return Failure(f"{type(error).__name__}: {error}")
