"""Spread work over this computer's cores or over a Dask cluster, and outlive a worker that dies."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from threading import Thread

from ..errors import InputError
from .interrupts import interrupts_deferred

type Finished[Item, Outcome] = Generator[tuple[Item, Outcome | None]]
"""Each item with its outcome, as they finish. None marks an item that kills every worker that takes it."""

CONNECT_SECONDS = 10

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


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

    def finished[Item, Outcome](
        self, work: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Finished[Item, Outcome]:
        if self.jobs == 1:
            yield from ((item, work(item)) for item in items)
            return
        waiting = dict(enumerate(items))
        try:
            for number, outcome in self._in_processes(work, items):
                yield waiting.pop(number), outcome
        except BrokenExecutor:
            rest = list(waiting.values())
            if len(items) == 1:
                yield items[0], None
            else:  # nothing says which item it was, so halve until it is alone
                for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
                    yield from self.finished(work, half)

    def _in_processes[Item, Outcome](
        self, work: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Iterator[tuple[int, Outcome]]:
        """The workers end as soon as our end of the pipe closes, which it also does when this process is killed."""
        context = multiprocessing.get_context("spawn")
        theirs, ours = context.Pipe(duplex=False)
        with theirs, ProcessPoolExecutor(self.jobs, context, _start_worker, (theirs, self.threads)) as pool, ours:
            with interrupts_deferred():
                numbers = {pool.submit(work, item): number for number, item in enumerate(items)}
            for future in as_completed(numbers):
                yield numbers[future], future.result()


@dataclass(frozen=True)
class Cluster:
    """A Dask cluster, which runs one item on each of its workers' threads, and gives a dead worker's to another."""

    scheduler: str
    threads: int

    def finished[Item, Outcome](
        self, work: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Finished[Item, Outcome]:
        try:
            import distributed
        except ImportError:
            raise InputError('Dask is not installed; run pip install ".[dask]" in this project\'s folder.') from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs a traceback for every retry
        try:
            with distributed.Client(self.scheduler, timeout=CONNECT_SECONDS) as client:
                if not client.nthreads():
                    print("Waiting for a worker to join the cluster", file=sys.stderr)
                waiting = dict(zip(client.map(work, items, pure=False), items, strict=True))
                for future in distributed.as_completed(list(waiting)):
                    killed = isinstance(future.exception(), distributed.KilledWorker)
                    yield waiting.pop(future), None if killed else future.result()
        except Exception as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise InputError(
                f"The Dask cluster at {self.scheduler} failed ({cause}); "
                "check that it runs and has this package, then repeat the command to resume."
            ) from error


def _start_worker(parent: Connection, threads: int) -> None:
    """It runs before NumPy is imported, which is when the limits on threads are read."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, str(threads)))
    Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: Connection) -> None:
    with suppress(EOFError, OSError):
        parent.recv_bytes()
    os._exit(1)
