"""Show the engine's progress on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ..progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """The bar appears once the work has taken a moment, and never in a log file."""
    with tqdm(total=1, bar_format="{percentage:3.0f}%|{bar:20}| {desc}", disable=None, leave=False, delay=0.5) as bar:

        def show(fraction: float, step: str) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(fraction - bar.n)

        yield show
