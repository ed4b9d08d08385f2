"""Spread work over this computer's cores or over a Dask cluster, and outlive a worker that dies."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config

from ..errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Finished = Iterator[tuple[Item, Outcome | None]]
"""Each item with its outcome, as they finish. None marks an item that kills every worker that takes it."""

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Cores:
    """Local processes, and the threads that each may use."""

    jobs: int
    threads: int

    @classmethod
    def shared(cls, cores: int, jobs: int, threads: int, items: int) -> "Cores":
        """Fill the cores, and no more, where `jobs` or `threads` is 0. Whole items side by side scale best."""
        if jobs < 0:
            raise InputError(f"The number of jobs cannot be {jobs}; give 1 or more.")
        jobs = max(1, min(jobs or cores // (threads or 1), items))
        return cls(jobs, threads or max(1, cores // jobs))

    def finished(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> Finished[Item, Outcome]:
        waiting = dict(enumerate(items))
        with parallel_config("loky", inner_max_num_threads=self.threads):
            parallel = Parallel(self.jobs, return_as="generator_unordered", batch_size=1)
        try:
            for number, outcome in parallel(delayed(_numbered)(work, *pair) for pair in enumerate(items)):
                yield waiting.pop(number), outcome
        except BrokenExecutor:
            rest = list(waiting.values())
            if len(items) == 1:
                yield items[0], None
            else:  # nothing says which item it was, so halve until it is alone
                for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
                    yield from self.finished(work, half)


@dataclass(frozen=True)
class Cluster:
    """A Dask cluster, which runs one item on each of its workers' threads, and gives a dead worker's to another."""

    scheduler: str
    threads: int

    def finished(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> Finished[Item, Outcome]:
        try:
            from distributed import Client, KilledWorker, as_completed
        except ImportError:
            raise InputError('Dask is not installed; run pip install ".[dask]" in this project\'s folder.') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs a traceback for every retry
        try:
            with Client(self.scheduler, timeout=CONNECT_SECONDS) as client:
                if not client.nthreads():
                    print("Waiting for a worker to join the cluster", file=sys.stderr)
                waiting = dict(zip(client.map(work, items, pure=False), items, strict=True))
                for future in as_completed(list(waiting)):
                    yield waiting.pop(future), None if isinstance(future.exception(), KilledWorker) else future.result()
        except Exception as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise InputError(
                f"The Dask cluster at {self.scheduler} failed ({cause}); "
                "check that it runs and has this package, then repeat the command to resume."
            ) from error


def _numbered[Item, Outcome](work: Callable[[Item], Outcome], number: int, item: Item) -> tuple[int, Outcome]:
    return number, work(item)
