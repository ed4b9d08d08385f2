"""What a results folder remembers of each case, as one JSON file."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..atomic import replacing
from ..errors import InputError
from .paths import CasePaths, files_of

FORMAT = 1

_PATHS = ("seeds", "roi", "truth", "mask")
_SAMPLE_BYTES = 2**18

type Row = Mapping[str, object]


class Status(StrEnum):
    """How far a case has come. `batch` leaves it segmented; the rest are a reader's decisions."""

    PENDING = "pending"
    SEGMENTED = "segmented"
    UNFINISHED = "unfinished"
    SKIPPED = "skipped"
    NO_LESION = "no lesion"
    DONE = "done"


@dataclass(frozen=True)
class Record:
    """`case.mask` is the result. `identity` tells the same images after they have been moved."""

    case: CasePaths
    identity: str
    status: Status
    rows: Sequence[Row] = ()
    notes: Mapping[str, Any] = field(default_factory=dict)  # `batch`'s, on how the result was made

    @classmethod
    def read(cls, path: Path) -> Record:
        try:
            stored = json.loads(path.read_text("utf-8"))
            if stored["format"] > FORMAT:
                raise InputError(f"{path} was written by a later version; update LesionSelfTrain.")
            case: dict[str, Any] = stored["case"]
            case |= {name: tuple(value) for name, value in case.items() if isinstance(value, list)}
            case["images"] = tuple(_absolute(image, path.parent) for image in case["images"])
            case |= {name: _absolute(case[name], path.parent) for name in _PATHS if case[name]}
            return cls(CasePaths(**case), stored["identity"], Status(stored["status"]), stored["rows"], stored["notes"])
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged; delete it, and save that case again.") from None

    def write(self, path: Path) -> None:
        case: dict[str, Any] = asdict(self.case)
        case["images"] = [_relative(image, path.parent) for image in self.case.images]
        case |= {name: _relative(case[name], path.parent) for name in _PATHS if case[name]}
        stored = {"format": FORMAT, **vars(self), "case": case}
        with replacing(path) as partial:
            partial.write_text(json.dumps(stored, indent=1), "utf-8")

    def moved_to(self, case: CasePaths) -> Record:
        return replace(self, case=replace(case, mask=self.case.mask))


def identity_of(case: CasePaths) -> str:
    """A hash of the middle of the first image's files: quick on any size, and different for every patient."""
    files = files_of(case.images[0])
    path = max(files[len(files) // 2 :][:2], key=lambda file: file.stat().st_size)  # not a detached header
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _SAMPLE_BYTES) // 2)
        return hashlib.sha256(file.read(_SAMPLE_BYTES)).hexdigest()[:16]


def _relative(path: Path, folder: Path) -> str:
    """Relative paths stay right when a study's whole folder is moved."""
    path = path.resolve()
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def _absolute(text: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder / text))
