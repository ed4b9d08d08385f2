"""What has become of each lesion since the earlier exam, as the lesions of both now stand."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from lesion_self_train.followup import changes as engine
from lesion_self_train.followup.changes import Change, Status
from lesion_self_train.measure.table import Row

from .annotations import Annotations
from .case import Case
from .i18n import _
from .images import Images
from .jobs import Job, Jobs
from .mrml.nodes import remove
from .storage import readAnnotations
from .table import changeTable


class Changes:
    """Keeps the table of changes in step with both exams. Its rows are those of the command line."""

    def __init__(self) -> None:
        self._jobs = Jobs(lambda: self._key)
        self.reset()

    @property
    def job(self) -> Job[Any] | None:
        return self._jobs.first

    def reset(self) -> None:
        self._jobs.cancel()
        self._key: Hashable = None
        self.rows: dict[str, Row] = {}  # by lesion ID

    def state(self) -> Hashable:
        return self._key, self.job

    def cells(self, key: str) -> list[str]:
        """The change in size and in diameter, or else why there is none."""
        row = self.rows.get(key)
        if row and row["status"] != Status.PRESENT:
            return [_statusTitles()[str(row["status"])], ""]
        percents = [value for column, value in (row or {}).items() if column.endswith("_change_pct")][:2]
        return [f"{value:+z.0f} %" if isinstance(value, float) else "" for value in percents] or ["", ""]

    def poll(self, case: Case, annotations: Annotations, images: Callable[[], Images]) -> None:
        earlier = Case.find(case.earlier) if annotations.followUp and case.earlier else None
        if earlier is None:
            self.reset()
            remove(case.changes)
            return
        before = readAnnotations(earlier)
        drawn = [
            (key, each.segment.name, each.segment.digest)
            for a in (before, annotations)
            for key, each in a.lesions.items()
        ]
        key = drawn, annotations.followUp, earlier.images().key(), case.images().key()
        if repr(key) != self._key:
            self._key = repr(key)
            self._start(case, _changesOf(before, annotations), earlier.images().read(), images())
        self._jobs.poll()

    def _start(self, case: Case, changes: dict[str, Change], earlier: Images, images: Images) -> None:
        followUp = engine.FollowUp(list(changes.values()), np.eye(4), earlier.leading, images.leading)

        def show(rows: list[Row]) -> None:
            self.rows = dict(zip(changes, rows, strict=True))
            case.changes = changeTable(case.changes, case.volume, rows)

        calibrated = images.units.calibrated
        self._jobs.start(lambda progress: followUp.rows(calibrated=calibrated), show)


def _changesOf(earlier: Annotations, later: Annotations) -> dict[str, Change]:
    """An earlier lesion that was accepted after the follow-up has not been looked for, and is left out."""
    assert later.followUp
    statuses, changes = later.followUp.statuses, {}
    before = {key: each.segment for key, each in earlier.lesions.items() if each.segment.mask and key in statuses}
    after = {key: each.segment for key, each in later.lesions.items() if each.segment.mask}
    for key, segment in (before | after).items():
        status = Status(statuses.get(key, Status.NEW))
        if key in before and key in after:
            status = Status.PRESENT
        elif status is Status.PRESENT:
            status = Status.GONE if key in before else Status.NEW
        masks = (side[key].mask if key in side else None for side in (before, after))
        changes[key] = Change(segment.name, status, *masks)
    return changes


def _statusTitles() -> dict[str, str]:
    return {
        Status.NEW: _("new"),
        Status.GONE: _("gone"),
        Status.MERGED: _("merged"),
        Status.NOT_COVERED: _("not covered"),
    }
