"""Spread array work over threads without oversubscribing the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from .progress import Progress

_MOST_THREADS = 8  # each holds a tile in memory, and they all share Python's lock

_native_pools = cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds
_cores = cache(cpu_count)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Our products are small, and on one thread their sums keep one order whatever the machine."""
    with _native_pools().limit(limits=1):
        yield


def thread_count(threads: int) -> int:
    """What the setting `threads` comes to; 0 means one for each core."""
    return min(threads or _cores(), _MOST_THREADS)


def for_each[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], threads: int, progress: Progress, step: str
) -> list[Outcome]:
    """`work(item)` for each item, on `threads` threads. Cancelling drops the waiting items."""
    workers, outcomes = min(thread_count(threads), len(items)), []
    pool = ThreadPoolExecutor(workers) if workers > 1 else None
    try:
        for outcome in pool.map(work, items) if pool else map(work, items):
            outcomes.append(outcome)
            progress(len(outcomes) / len(items), step)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return outcomes
