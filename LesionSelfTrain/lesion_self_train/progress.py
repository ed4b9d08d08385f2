"""How long work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called between steps with the fraction done and the step's name. It cancels by raising `CancelledError`."""


def silent(fraction: float, step: str) -> None:
    """Report to nobody."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Let a step count from 0 to 1 within its share of the whole."""
    return lambda fraction, step: progress(start + fraction * (end - start), step)
