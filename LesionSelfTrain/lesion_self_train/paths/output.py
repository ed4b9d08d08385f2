"""Choose output paths that harm nothing."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError

_LONGEST_STEM = 50  # characters, of up to four bytes each
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs, by whatever link or spelling."""
    taken = {_identity(path) for path in inputs} - {None}
    for output in outputs:
        if _identity(output) in taken:
            raise InputError(f"{output} is an input and would be overwritten; choose another output.")


def file_stem(name: str) -> str:
    """A name that is one harmless part of a path on every system. Names that differ stay different."""
    name = unicodedata.normalize("NFC", name)
    stem = re.sub(r"^[ .-]|[ .]$|[^\w .-]", "_", name[:_LONGEST_STEM])
    if stem == name and name and not _WINDOWS_DEVICE.match(stem):
        return stem
    return f"{stem.replace('.', '_')}-{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
