"""One case of a batch. Its record says what its segmentation was made from, and so what a rerun has left to do."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..atomic import replacing
from ..cohort.records import Record, Row
from ..cohort.results import MEASUREMENTS, Results, Status
from ..errors import InputError
from ..features.lesion import FeatureSettings
from ..files.case import CaseFiles, CaseImages
from ..files.checks import check_exists
from ..files.masks import read_mask
from ..measure.lesions import NamedMask, lesions_of
from ..paths.phase_names import named_phases
from .cohort_run import Failure
from .measure import case_rows
from .task import Task

TABLE = "lesions.csv"


class Action(StrEnum):
    """What became of a case in this run."""

    SEGMENTED = "segmented"
    KEPT = "already done"
    EDITED = "edited"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    action: Action
    mask: Path
    sizes: Row  # its cells of the table
    provenance: Row | None = None  # if another run's


@dataclass(frozen=True)
class Batch:
    """What all cases share. Every worker gets a copy.

    A record's notes hold the `provenance`, the `fingerprint` of the inputs, the `sizes`, the file and features that
    its rows were `measured` with, and the `digests` of the file that was written and of the one that this replaced.
    A file with any other digest is someone's work.
    """

    folder: Path
    task: Task
    model_digest: str
    features: FeatureSettings | None = None

    @property
    def provenance(self) -> dict[str, object]:
        """Everything but the case that decides a result."""
        settings = {name: value for name, value in asdict(self.task.settings).items() if name != "threads"}
        return {"version": __version__, "model": self.model_digest, **settings}

    def run(self, files: CaseFiles) -> Outcome:
        if files.problem:
            raise InputError(files.problem)
        results, fingerprint = Results(self.folder), self._fingerprint(files)
        record, mask = results.record_of(files), results.mask_of(files)
        if mask is None or mask not in (results.mask_path(files), record and record.case.mask):
            return self._segmented(files, record, fingerprint, replaced=None)
        if record is None:
            raise InputError(f"{mask} was not made by this batch; move it away to segment the case again.")
        found, digests = digest([mask]), record.notes.get("digests", [])
        if found not in digests:
            return self._edited(files, record, mask, fingerprint, found)
        if found != digests[0] or record.notes["fingerprint"] != fingerprint:
            return self._segmented(files, record, fingerprint, replaced=found)
        if record.notes.get("measured") != [found, self._features(record)]:
            self._measure(files, record, mask, found)
        return Outcome(Action.KEPT, mask, record.notes["sizes"])

    def look_up(self, files: CaseFiles) -> Outcome:
        """For a case that only an earlier run listed. Its result stays as it is, and keeps its rows."""
        results = Results(self.folder)
        record, mask = results.record_of(files), results.mask_of(files)
        assert record is not None
        assert mask is not None
        found = digest([mask])
        if found not in record.notes.get("digests", [])[:1]:
            return Outcome(Action.EDITED, mask, self._measure(files, record, mask, found))
        if record.notes.get("measured") != [found, self._features(record)]:
            self._measure(files, record, mask, found)
        return Outcome(Action.KEPT, mask, record.notes["sizes"], record.notes["provenance"])

    def row(self, files: CaseFiles, outcome: Outcome | Failure) -> Row:
        """The same whether the case was segmented now or before."""
        empty = dict.fromkeys(("lesions", "voxels", "volume_mm3", "each_lesion_mm3", "segmentation"))
        provenance = (isinstance(outcome, Outcome) and outcome.provenance) or self.provenance
        sources = {"strokes": files.seeds, "model": provenance["model"], "box": files.roi}
        made_from = " and ".join(name for name, source in sources.items() if source)
        row = {"case": files.name, "status": "done", **empty, "made_from": made_from, "problem": "", **provenance}
        if isinstance(outcome, Failure):
            return row | {"status": "failed", "problem": outcome.problem}
        if outcome.action is Action.EDITED:
            row |= {"status": "edited", "made_from": None, **dict.fromkeys(self.provenance)}
        return row | {**outcome.sizes, "segmentation": outcome.mask.name}

    def _segmented(self, files: CaseFiles, record: Record | None, fingerprint: str, replaced: str | None) -> Outcome:
        """The record is written before the file takes its place, so that a kill between the two loses nothing."""
        results, made = Results(self.folder), self.task.run(files)
        output, lesions = results.mask_path(files), lesions_of({"Lesion": made.result.crop_mask})
        features, sizes = self._features(record), _sizes(lesions, made.images)
        rows = case_rows(files, made.images, lesions, FeatureSettings(**features)) if features else []
        with replacing(output) as partial:
            made.write(partial)
            written = digest([partial])
            notes = {
                "provenance": self.provenance,
                "fingerprint": fingerprint,
                "sizes": sizes,
                "digests": [written, replaced],
                "measured": [written, features],
            }
            status = Status.SKIPPED if record and record.status is Status.SKIPPED else Status.SEGMENTED
            results.record(files, status, output, rows, notes)
            for table in (TABLE, MEASUREMENTS) if replaced else ():
                with suppress(OSError):  # if this run is cut short, no table gives the sizes of the replaced file
                    (self.folder / table).unlink()
        return Outcome(Action.SEGMENTED, output, sizes)

    def _edited(self, files: CaseFiles, record: Record, mask: Path, fingerprint: str, found: str) -> Outcome:
        """Measure the file as it is. A batch's own file that has been cut short holds nobody's work."""
        if record.status is Status.SEGMENTED and not _is_readable(mask):
            return self._segmented(files, record, fingerprint, replaced=found)
        return Outcome(Action.EDITED, mask, self._measure(files, record, mask, found))

    def _measure(self, files: CaseFiles, record: Record, mask: Path, found: str) -> Row:
        images, features = files.read_images(), self._features(record)
        lesions = replace(files, split=False if record.status is Status.DONE else None).read_lesions(images, mask)
        rows = case_rows(files, images, lesions, FeatureSettings(**features)) if features else []
        Results(self.folder).record(files, record.status, mask, rows, {**record.notes, "measured": [found, features]})
        return _sizes(lesions, images)

    def _features(self, record: Record | None) -> dict[str, Any] | None:
        """A case that has been measured stays so, with the same settings unless others are given."""
        if self.features is None and record and "measured" in record.notes:
            earlier: dict[str, Any] | None = record.notes["measured"][1]
            return earlier
        features = self.features or (FeatureSettings() if record and record.rows else None)
        return asdict(features) if features else None

    def _fingerprint(self, files: CaseFiles) -> str:
        """By content, so that a cohort can be moved or copied and still resume."""
        choices = [files.series, files.channels, files.lesion, files.background, files.phases, files.times]
        made_from = [self.provenance, bool(files.seeds), bool(files.roi), choices, digest(files.paths)]
        return hashlib.sha256(json.dumps([made_from, named_phases(files.image_names)]).encode()).hexdigest()


def digest(paths: Iterable[Path]) -> str:
    """A short hash of the files' contents."""
    combined = hashlib.sha256()
    for path in paths:
        check_exists(path)
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:16]


def _sizes(lesions: Sequence[NamedMask], images: CaseImages) -> Row:
    counts = [int(np.count_nonzero(mask.array)) for _, mask in lesions]
    volumes = [count * mask.grid.voxel_volume for count, (_, mask) in zip(counts, lesions, strict=True)]
    in_mm3 = {"volume_mm3": round(sum(volumes), 3), "each_lesion_mm3": " | ".join(f"{each:.1f}" for each in volumes)}
    return {"lesions": len(lesions), "voxels": sum(counts), **(in_mm3 if images.units.calibrated else {})}


def _is_readable(mask: Path) -> bool:
    with suppress(InputError):
        return read_mask(mask) is not None
    return False
