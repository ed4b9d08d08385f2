"""What has become of each lesion, and the table of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..image.alignment import Matrix
from ..image.units import Units
from ..image.volume import Volume
from ..measure.labels import labels_of, names_by_label, number_in
from ..measure.lesions import NamedMask
from ..measure.table import Row, length_suffix, rounded, size_column, sizes


class Status(StrEnum):
    PRESENT = "present"
    NEW = "new"
    GONE = "gone"
    MERGED = "merged"  # into a lesion that is listed under another's name
    NOT_COVERED = "not covered"  # its place lies outside one of the exams


@dataclass(frozen=True, eq=False)
class Change:
    """One lesion's masks, each where it lies in its own exam."""

    name: str
    status: Status
    earlier: Volume | None
    later: Volume | None


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The earlier lesions in their order, then the new ones."""

    changes: list[Change]
    movement: Matrix  # the rigid alignment, from the earlier exam's LPS coordinates to the later one's
    earlier_image: Volume
    image: Volume

    @property
    def lesions(self) -> list[NamedMask]:
        """Those in the later exam."""
        return [(change.name, change.later) for change in self.changes if change.later]

    @property
    def names(self) -> dict[int, str]:
        """By label."""
        return names_by_label([change.name for change in self.changes] or ["Lesion 1"])

    def labels(self) -> Volume:
        """The lesions on the later image's grid, numbered as in `names`."""
        masks = {label: change.later for label, change in zip(self.names, self.changes, strict=False)}
        return labels_of(masks, self.image.grid)

    def rows(self, case: str = "", calibrated: bool | None = None) -> list[Row]:
        """A row for each change, as in `measure.table`. A lesion that is gone or new has the size 0 in one exam."""
        images = self.earlier_image, self.image
        units = [Units.of(image, calibrated) for image in images]
        size, length = size_column(units[1]), length_suffix(units[1])
        compared = (size, f"longest_diameter_{length}", f"axial_diameter_{length}")
        rows = []
        for change in self.changes:
            absent: Row = dict.fromkeys(compared, 0.0 if change.status in (Status.NEW, Status.GONE) else None)
            exams = zip((change.earlier, change.later), images, units, strict=True)
            before, after = (sizes(mask, image, unit) if mask else absent for mask, image, unit in exams)
            row: Row = {"case": case, "lesion": change.name, "status": change.status.value}
            for column in compared:
                first, second = before.get(column), after.get(column)
                row |= {f"earlier_{column}": first, column: second}
                row[f"{column.rpartition('_')[0]}_change_pct"] = _percent(first, second)
            rows.append(rounded(row | after))
        return rows


def _percent(first: object, second: object) -> float | None:
    return 100 * (second / first - 1) if isinstance(first, float) and isinstance(second, float) and first else None


def next_name(changes: Sequence[Change]) -> str:
    """For a new lesion: numbered on from the others, so that its name is still right at the next exam."""
    names = [change.name for change in changes]
    number = max(len(names), *map(number_in, names), 0) + 1
    return str(number) if names and all(map(str.isdecimal, names)) else f"Lesion {number}"
