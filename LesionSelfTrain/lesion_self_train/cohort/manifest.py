"""Read a CSV file that lists a cohort, as a spreadsheet saves it or as it is typed."""

import csv
import io
import os
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ..errors import InputError
from ..paths.formats import READABLE, bare_name, has_suffix
from ..paths.phase_names import named_phases
from ..paths.text import folded
from .paths import CasePaths
from .roles import role_of

MOST_BYTES = 2**25

_LATEST_HEADER = 100  # rows
_NAME_COLUMN = re.compile(r"(case|patient|subject)([ _-]?(id|name))?|id|name")
_TIMES_COLUMN = re.compile(r"phase times( s| \(s\))?")
_ROLES = ("seeds", "roi", "truth", "mask")
# A plain "lesion" column is more often a count or a diagnosis than the name of a segment.
_CHOICES = ("series", "lesion segment", "background segment")

Row = tuple[int, list[str]]
"""A line number, and the cells that end on it."""


def read_manifest(path: Path, without: Collection[str] = ()) -> list[CasePaths]:
    """One case for each row under the header. Paths count from the manifest's folder."""
    (_, header), *rows = _table(path)
    fields = _fields(header, rows, path)
    return [_case(row, header, fields, path, without) for row in rows]


def _table(path: Path) -> list[Row]:
    """The filled rows from the header on. The header is the row that names the most columns, at any separator."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES:,} bytes for a manifest; give a CSV list of cases.")
    try:
        text = path.read_text("utf-8-sig")
        tables = [_rows(text + "\n\n", separator) for separator in ",;\t"]
    except (UnicodeError, csv.Error):
        raise InputError(f'{path} is not a table in UTF-8 text; save it as "CSV UTF-8".') from None
    starts = [(rows, start) for rows in tables for start in range(min(len(rows), _LATEST_HEADER))]
    rows, start = max(starts, key=lambda found: _named_columns(found[0][found[1]][1]))
    if not _named_columns(rows[start][1]):
        raise InputError(f"{path} has no column called image; start it with a header such as case,image,seeds,roi.")
    if rows[-1][1]:  # the empty line that we added has ended up inside a cell
        raise InputError(f"{path} has a quotation mark that is never closed; close it or remove it.")
    return [row for row in rows[start:] if any(row[1][1:]) or (any(row[1]) and not row[1][0].startswith("#"))]


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]


def _field(title: str) -> str | None:
    if re.search(r"[,;\t]", title) or has_suffix(Path(title), *READABLE):  # a row split wrongly, or one of data
        return None
    if _NAME_COLUMN.fullmatch(folded(title)):
        return "name"
    words = re.sub("[_-]", " ", folded(title))
    if _TIMES_COLUMN.fullmatch(words):
        return "times"
    return words if words in _CHOICES else role_of(title)


def _named_columns(cells: list[str]) -> int:
    fields = [_field(cell) for cell in cells]
    return len(set(fields) - {None}) if {"images", "phase"}.intersection(fields) else 0


def _fields(header: list[str], rows: list[Row], path: Path) -> list[str | None]:
    fields = [_field(title) for title in header]
    for column, title in enumerate(header):
        cells = [cell for _, cells in rows for cell in cells[column : column + 1] if cell]
        doubtful = fields[column] in ("phase", "mask") or (role_of(title) and " " in title)
        if doubtful and cells and not any(_is_path(cell, path.parent) for cell in cells):
            fields[column] = None  # a remark such as "image quality", or a class under "label"
    names = [column for column, field in enumerate(fields) if field == "name"]
    # Beside an ID, a patient's name must not reach the outputs.
    names.sort(key=lambda column: ("case" not in folded(header[column]), "name" in folded(header[column])))
    for column in names[1:]:
        fields[column] = None
    fields = ["images" if field == "phase" else field for field in fields]
    images = [column for column, field in enumerate(fields) if field == "images"]
    if images:
        fields[min(images, key=lambda column: folded(header[column]) != "image")] = "main image"
    for field in _ROLES:
        if fields.count(field) > 1:
            raise InputError(f"{path} has {fields.count(field)} columns for the {field}; keep one of them.")
    return fields


def _is_path(cell: str, folder: Path) -> bool:
    return has_suffix(Path(cell), *READABLE) or bool(re.search(r"\w\w[/\\]", cell)) or os.path.lexists(folder / cell)


def _case(row: Row, header: list[str], fields: list[str | None], path: Path, without: Collection[str]) -> CasePaths:
    line, cells = row
    if any(cells[len(header) :]):
        raise InputError(f"Line {line} of {path} has more cells than the header; quote a cell that holds a separator.")
    values, titles = defaultdict(list), defaultdict(list)
    for title, field, cell in zip(header, fields, cells, strict=False):
        if field and cell and field not in without:
            values[field].append(cell)
            titles[field].append(title)
        elif not field and has_suffix(Path(cell), *READABLE):
            raise InputError(
                f"The column {title!r} of {path} lists files; call it image, seeds, roi, truth or mask, or remove it."
            )
    name = next(iter(values["name"]), "") or _name_after(values["main image"]) or f"line {line}"
    try:
        if not values["main image"]:
            raise InputError(f"Line {line} of {path} names no image; fill it in, or remove the line.")
        named, listed = _in_time_order(titles["main image"] + titles["images"], values["main image"] + values["images"])
        images, times = tuple(_located(cell, path.parent) for cell in listed), _seconds(" ".join(values["times"]))
        seeds, roi, truth, mask = (_located(values[role][0], path.parent) if values[role] else None for role in _ROLES)
    except InputError as error:
        return CasePaths(name, (), problem=str(error))
    series, lesion, background = (tuple(values[choice]) for choice in _CHOICES)
    case = CasePaths(name, images, seeds, roi, truth, mask, series=series, times=times, titles=named)
    return replace(case, lesion=lesion, background=background)


def _in_time_order(titles: list[str], cells: list[str]) -> tuple[tuple[str, ...], list[str]]:
    """Columns such as pre and post1 may stand in any order, like files of those names in a folder."""
    phases = named_phases(titles) if role_of(titles[0]) == "phase" else []
    order = list(dict.fromkeys([*phases, *range(len(titles))]))
    return tuple(titles[index] for index in order), [cells[index] for index in order]


def _seconds(cell: str) -> tuple[float, ...]:
    if re.search(r":|min|ms|\d\s*[mh]\b", folded(cell)):
        raise InputError(f"The phase times {cell!r} are not in seconds; give them like 0 90 180.")
    return tuple(map(float, re.findall(r"-?\d+(?:\.\d+)?", cell)))


def _name_after(image: list[str]) -> str:
    """With no name given, a case is called after its image's file and the folder that it is in."""
    return "_".join(bare_name(Path(part)) for part in PureWindowsPath(*image).parts[-2:] if part.strip("./\\"))


def _located(cell: str, folder: Path) -> Path:
    """Find a file as Windows or a Mac would: by either slash, and in any letter case."""
    if any(ord(character) < 32 for character in cell):
        raise InputError(f"The path {cell!r} holds a line break or control character; type it again.")
    typed = Path(cell.replace("\\", "/"))
    if PureWindowsPath(cell).drive and not typed.exists():
        raise InputError(f"{cell} is a Windows path that this computer lacks; give it from the manifest's folder.")
    found = folder
    for part in typed.parts:
        alike = []
        with suppress(OSError):
            if not (found / part).exists():
                alike = [entry for entry in found.iterdir() if folded(entry.name) == folded(part)]
        found = alike[0] if len(alike) == 1 else found / part
    return found
