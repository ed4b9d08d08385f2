"""Spread array work over threads without oversubscribing the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_native_pools = cache(ThreadpoolController)  # finding the loaded libraries takes milliseconds
_cores = cache(cpu_count)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Our products are small, and on one thread their sums keep one order whatever the machine."""
    with _native_pools().limit(limits=1):
        yield


def in_threads(work: Callable[[Item], Outcome], items: Sequence[Item], threads: int) -> Iterator[Outcome]:
    """Yield `work(item)` in order, on `threads` threads (0: one a core). Leaving the loop drops the waiting items."""
    workers = min(threads or _cores(), len(items))
    if workers <= 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(work, items)
