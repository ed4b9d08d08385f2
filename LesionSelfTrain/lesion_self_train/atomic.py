"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from .errors import InputError

_PARTIAL = ".partial-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. The file takes the place of `path` once the block has ended without an error.

    The writer must raise when the disk is full. Python's files do; ITK's writers and some of Pillow's do not.
    """
    if path.parent.name.startswith(_PARTIAL):  # an outer call does the work, and knows the name to report
        yield path
        return
    folder = path.parent / f"{_PARTIAL}{uuid4().hex[:12]}"
    try:
        folder.mkdir(parents=True)  # on Windows, a file from inside `mkdtemp` stays unreadable for everyone else
        partial = folder / path.name.lower()  # some writers know only lower-case suffixes
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror or error}); make room, close it, or choose another place."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_partial_files(folder: Path) -> None:
    """Clear away what a killed run was writing."""
    for partial in folder.glob(f"{_PARTIAL}*"):
        shutil.rmtree(partial, ignore_errors=True)
