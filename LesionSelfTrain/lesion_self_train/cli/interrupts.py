"""Make Ctrl+C end the command quietly, whenever it comes."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

INTERRUPTED = 130


def interrupt(number: int, frame: FrameType | None) -> None:
    """A library that is being imported would turn `KeyboardInterrupt` into another error, or swallow it."""
    if any(caller.f_code.co_filename.startswith("<frozen importlib") for caller, _ in traceback.walk_stack(frame)):
        os._exit(INTERRUPTED)
    raise KeyboardInterrupt


@contextmanager
def on_interrupt(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Unless it is ignored, as in a shell's background job, or this is not the main thread."""
    ours = threading.current_thread() is threading.main_thread() and callable(signal.getsignal(signal.SIGINT))
    earlier = signal.signal(signal.SIGINT, handler) if ours else None
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGINT, earlier)


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Ctrl+C takes effect after the block. Processes that start in it never see one, even while Python starts."""
    received: list[int] = []
    with on_interrupt(lambda number, _: received.append(number)):
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            if sys.platform != "win32":
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    if received:
        raise KeyboardInterrupt
