"""Work off the main thread. It must not touch MRML nodes."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Event
from time import monotonic
from typing import Any, TypeVar

from lesion_self_train import CancelledError, InputError
from lesion_self_train.progress import Progress

Outcome = TypeVar("Outcome")

# One worker for all jobs: the engine spreads each over the cores, and a cancelled job never overlaps its successor.
_worker = ThreadPoolExecutor(1, "LesionSelfTrain")
_unfinished: set[Future[Any]] = set()


class Job[Outcome]:
    """Starts at once. After `cancel` the work stops at its next report of progress."""

    def __init__(self, work: Callable[[Progress], Outcome]) -> None:
        self.fraction, self.step = 0.0, "Starting"
        self._cancelled, self._start = Event(), monotonic()
        self.future = _worker.submit(work, self._report)
        _unfinished.add(self.future)
        self.future.add_done_callback(_unfinished.discard)

    def endsWithin(self, seconds: float) -> bool:
        """Wait for it, until that long after its start at most."""
        return bool(wait([self.future], max(0, self._start + seconds - monotonic())).done)

    def cancel(self) -> None:
        self._cancelled.set()
        self.future.cancel()

    def _report(self, fraction: float, step: str) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.fraction, self.step = fraction, step


def yieldToWorker(seconds: float) -> bool:
    """Wait that long at most, and say whether there was work. An idle Slicer never lets go of Python's lock."""
    pending = _unfinished.copy()
    wait(pending, seconds, "FIRST_COMPLETED")
    return bool(pending)


def messageOf(error: Exception) -> str:
    """What to tell the user. Anything unforeseen also goes to the log."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory; put a box around the lesion, or use fewer channels."
    logging.error("LesionSelfTrain failed", exc_info=error)
    return f"Something went wrong ({error}); the error log has the details."
