"""The folder into which `batch` and the panel's worklist write a cohort's results."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..paths.formats import MARKUPS, READABLE, SEGMENTATION
from ..paths.output import file_stem
from ..paths.text import natural_order
from .csv_file import write_table
from .lock import locked
from .paths import CasePaths
from .records import Record, Row, Status, identity_of

__all__ = ["MEASUREMENTS", "RECORDS", "SEEDS", "Results", "Status", "holds_results"]

MEASUREMENTS, RECORDS, SEEDS = "measurements.csv", "case-records", "strokes"


def holds_results(folder: Path) -> bool:
    return (folder / RECORDS).is_dir()


class Results:
    """CASE.seg.nrrd or another mask, strokes/CASE.seg.nrrd and case-records/CASE.json for each case, and one table.

    Reading needs nothing more. To write, `open` it.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).resolve()
        self._lock: BinaryIO | None = None
        self._order: list[str] = []

    def open(self, cases: Sequence[CasePaths]) -> AbstractContextManager[Results]:
        """Take the folder until `close`. It is refused if it is in use, or holds another patient of a case's name."""
        try:
            (self.folder / RECORDS).mkdir(parents=True, exist_ok=True)
            self._lock = locked(self.folder / RECORDS / ".lock", self.folder)
        except OSError as error:
            raise InputError(f"{self.folder} cannot be written ({error.strerror}); choose another folder.") from None
        try:
            self._claim(cases)
        except BaseException:
            self.close()
            raise
        self._order = [case.name for case in cases]
        return closing(self)

    def close(self) -> None:
        if self._lock:
            self._lock.close()

    def mask_path(self, case: CasePaths, suffix: str = SEGMENTATION) -> Path:
        return self.folder / (file_stem(case.name) + suffix)

    def seeds_path(self, case: CasePaths) -> Path:
        return self.folder / SEEDS / (file_stem(case.name) + SEGMENTATION)

    def mask_of(self, case: CasePaths) -> Path | None:
        """The mask that was saved last, or else any that is named after the case."""
        record = self.record_of(case)
        stems = dict.fromkeys([file_stem(case.name), Path(case.name).name])
        named = (self.folder / (stem + suffix) for stem in stems for suffix in READABLE if not suffix.endswith(MARKUPS))
        return next((path for path in (record and record.case.mask, *named) if path and _is_file(path)), None)

    def record_of(self, case: CasePaths) -> Record | None:
        path = self._record_path(case)
        return Record.read(path) if path.is_file() else None

    def records(self) -> list[Record]:
        paths = [path for path in (self.folder / RECORDS).glob("*.json") if not path.name.startswith(".")]
        return sorted(map(Record.read, paths), key=lambda record: natural_order(record.case.name))

    def status_of(self, case: CasePaths) -> Status:
        record = self.record_of(case)
        return record.status if record else Status.PENDING

    def record(
        self,
        case: CasePaths,
        status: Status,
        mask: Path | None = None,
        rows: Sequence[Row] = (),
        notes: Mapping[str, object] | None = None,
    ) -> None:
        """Note what has become of a case, with its rows of the table."""
        identity = ""
        with suppress(OSError, IndexError, ValueError):  # a case whose images are missing can still be skipped
            identity = identity_of(case)
        Record(replace(case, mask=mask), identity, status, rows, notes or {}).write(self._record_path(case))

    def write_table(self, without: Collection[str] = ()) -> None:
        """The recorded rows in the cohort's order and then the `unlisted` ones, `without` those of the named cases."""
        records = {record.case.name: record for record in self.records() if record.case.name not in without}
        order = [*self._order, *(case.name for case in self.unlisted())]
        rows = [row for name in order if name in records for row in records[name].rows]
        write_table(self.folder / MEASUREMENTS, rows, ("case", "lesion"))

    def unlisted(self) -> list[CasePaths]:
        """The cases that have a mask here from an earlier run, but are not among those that it was opened for."""
        listed = {file_stem(name).casefold() for name in self._order}
        cases = [record.case for record in self.records() if file_stem(record.case.name).casefold() not in listed]
        return [replace(case, mask=None) for case in cases if self.mask_of(case)]

    def cases(self) -> list[CasePaths]:
        """The recorded cases that have lesions, `with_results`."""
        return self.with_results([record.case for record in self.records()])

    def with_results(self, cases: Sequence[CasePaths]) -> list[CasePaths]:
        """The cases with the strokes and masks saved here, without those that a reader has not finished.

        A mask is also the case's truth, unless it is `batch`'s and nobody has reviewed it.
        """
        found, ours = [], holds_results(self.folder)
        for case in cases:
            record, mask, seeds = self.record_of(case), self.mask_of(case), self.seeds_path(case)
            if record and not case.problem and not _is_same(record, case):
                case = replace(case, problem=f"{mask} belongs to other images of that name; give this cohort's masks.")
            status = record.status if record else Status.DONE if mask or not ours else Status.PENDING
            if status in (Status.DONE, Status.SEGMENTED):
                truth = mask if status is Status.DONE else case.truth
                split = False if record and status is Status.DONE else None  # a reader has split and merged them
                case = replace(case, seeds=seeds) if seeds.is_file() else case
                found.append(replace(case, mask=mask, split=split, truth=truth))
        return found

    def _claim(self, cases: Sequence[CasePaths]) -> None:
        by_stem = {file_stem(case.name).casefold(): case for case in cases}
        moved = []
        for record in self.records():
            case = by_stem.get(file_stem(record.case.name).casefold())
            if case is None or (record.status in (Status.SEGMENTED, Status.SKIPPED) and not self.mask_of(record.case)):
                continue  # nothing of it could be lost
            if not (case.problem or _is_same(record, case)):
                raise InputError(
                    f"{self.folder} holds a result of {record.case.name!r} from another cohort; choose another folder."
                )
            if not case.problem and not all(image.exists() for image in record.case.images):
                moved.append(record.moved_to(case))
        for record in moved:
            record.write(self._record_path(record.case))

    def _record_path(self, case: CasePaths) -> Path:
        return self.folder / RECORDS / f"{file_stem(case.name)}.json"


def _is_in_place(record: Record, case: CasePaths) -> bool:
    return case.images[0].resolve() in record.case.images


def _is_same(record: Record, case: CasePaths) -> bool:
    """The same patient: the image is where it was, though it may have changed, or the same one lies elsewhere."""
    try:
        return _is_in_place(record, case) or identity_of(case) == record.identity
    except (OSError, ValueError):
        return False


def _is_file(path: Path) -> bool:
    with suppress(OSError, ValueError):  # a case's name may be no valid file name
        return path.is_file()
    return False
