"""Background work other than the preview."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from lesion_self_train.progress import Progress

from .jobs import Job, Outcome


@dataclass(frozen=True)
class _Task:
    job: Job[Any]
    land: Callable[[Any], object]
    basis: Hashable


class Tasks:
    """Jobs whose outcomes land on the main thread, unless what they were based on has changed by then.

    Args:
        basis: Gives a value that changes when running work goes stale.
    """

    def __init__(self, basis: Callable[[], Hashable]) -> None:
        self._basis = basis
        self._tasks: list[_Task] = []

    @property
    def job(self) -> Job[Any] | None:
        return self._tasks[0].job if self._tasks else None

    def start(self, work: Callable[[Progress], Outcome], land: Callable[[Outcome], object]) -> None:
        self._tasks.append(_Task(Job(work), land, self._basis()))

    def cancel(self) -> None:
        while self._tasks:
            self._tasks.pop().job.cancel()

    def poll(self) -> None:
        """Land what has finished. Raises what the work raised."""
        for task in list(self._tasks):
            if task.basis != self._basis():
                self._tasks.remove(task)
                task.job.cancel()
            elif task.job.future.done():
                self._tasks.remove(task)
                task.land(task.job.future.result())
