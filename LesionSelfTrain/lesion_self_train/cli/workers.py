"""Spread cases over this computer's cores or over a Dask cluster, and outlive a worker that dies."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from ..errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10


@contextmanager
def workers(jobs: int, threads: int, cases: int, scheduler: str | None = None) -> Iterator[int]:
    """Choose where `finished` runs, and yield the threads that each case may use. 0 leaves a number to us."""
    if jobs < 0:
        raise InputError(f"The number of jobs cannot be {jobs}; give 1 or more.")
    with ExitStack() as stack:
        if scheduler is None:
            jobs, threads = shared_cores(cpu_count(), jobs, threads, cases)
            stack.enter_context(parallel_config("loky", n_jobs=jobs, inner_max_num_threads=threads))
        else:
            stack.enter_context(_client(scheduler))
            stack.enter_context(parallel_config("dask", n_jobs=-1))
        yield threads or 1  # a cluster already runs one case on each of its threads


def shared_cores(cores: int, jobs: int, threads: int, cases: int) -> tuple[int, int]:
    """Jobs, and threads for each, that together fill the cores. Whole cases side by side scale best."""
    jobs = max(1, min(jobs or cores // (threads or 1), cases))
    return jobs, threads or max(1, cores // jobs)


def finished(work: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[tuple[Item, Outcome | None]]:
    """Each item with its outcome, as they finish. None marks an item that killed its worker even when run alone."""
    waiting = dict(enumerate(items))
    parallel = Parallel(return_as="generator_unordered", batch_size=1)
    try:
        for number, outcome in parallel(delayed(_numbered)(work, *pair) for pair in enumerate(items)):
            yield waiting.pop(number), outcome
    except Exception as error:
        if not (isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"):  # Dask is optional
            raise
        rest = list(waiting.values())
        if len(items) == 1:
            yield items[0], None
        else:  # nothing says which item it was, so halve until it is alone
            for half in filter(None, (rest[: len(rest) // 2], rest[len(rest) // 2 :])):
                yield from finished(work, half)


def _numbered(work: Callable[[Item], Outcome], number: int, item: Item) -> tuple[int, Outcome]:
    return number, work(item)


def _client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("Dask is not installed; install this package with its extra [dask].") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}; start one, or check the address.") from None
    try:
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"The Dask scheduler at {scheduler} has no worker; start one, then run this again.") from None
    return client
