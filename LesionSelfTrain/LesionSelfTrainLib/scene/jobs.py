"""Work off the main thread. It must not touch MRML nodes."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from threading import Event
from time import monotonic
from typing import Any

from lesion_self_train import CancelledError, InputError
from lesion_self_train.progress import Progress

from .i18n import _

# One worker for all computing: the engine spreads each job over the cores, and a cancelled one never overlaps the next.
_computing = ThreadPoolExecutor(1, "LesionSelfTrain")
_unfinished: set[Future[Any]] = set()


class Job[Outcome]:
    """Starts at once. After `cancel` the work stops at its next report of progress."""

    def __init__(self, work: Callable[[Progress], Outcome], worker: Executor = _computing) -> None:
        self.fraction, self.step = 0.0, _("Starting")
        self._cancelled, self._start = Event(), monotonic()
        self.future = worker.submit(work, self._report)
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


class Jobs:
    """Jobs whose outcomes reach the main thread in `poll`, unless they have gone stale by then.

    Args:
        key: Gives a value that changes when running work goes stale.
    """

    def __init__(self, key: Callable[[], Hashable] = lambda: None, worker: Executor = _computing) -> None:
        self._key, self._worker = key, worker
        self._running: dict[Job[Any], tuple[Hashable, Callable[[Any], object]]] = {}

    @property
    def first(self) -> Job[Any] | None:
        return next(iter(self._running), None)

    def start[Outcome](self, work: Callable[[Progress], Outcome], then: Callable[[Outcome], object]) -> None:
        self._running[Job(work, self._worker)] = self._key(), then

    def cancel(self) -> None:
        while self._running:
            self._running.popitem()[0].cancel()

    def poll(self) -> None:
        """Drop what is stale, and hand on what has finished. Raises what the work raised."""
        for job, (key, then) in list(self._running.items()):
            if key != self._key():
                self._running.pop(job, None)
                job.cancel()
            elif job.future.done() and job in self._running:
                del self._running[job]
                then(job.future.result())


def yieldToWorkers(seconds: float) -> bool:
    """Wait that long at most, and say whether there was work. An idle Slicer never lets go of Python's lock."""
    pending = _unfinished.copy()
    wait(pending, seconds, "FIRST_COMPLETED")
    return bool(pending)


def messageOf(error: Exception) -> str:
    """What to tell the user. Anything unforeseen also goes to the log."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return _("There is not enough memory; put a box around the lesion, or use fewer images.")
    logging.error("LesionSelfTrain failed", exc_info=error)
    return _("Something went wrong ({error}); the error log has the details.").format(error=error)
