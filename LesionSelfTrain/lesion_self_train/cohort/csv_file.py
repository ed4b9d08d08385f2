"""Write a CSV file that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..atomic import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\N{FULLWIDTH EQUALS SIGN}")


def write_table(path: Path, rows: Sequence[Mapping[str, object]], first: Sequence[str] = ()) -> None:
    with replacing(path) as partial:  # the byte-order mark tells Excel that this is UTF-8
        partial.write_text(table_text(rows, first), "utf-8-sig", "replace", newline="")


def table_text(rows: Sequence[Mapping[str, object]], first: Sequence[str] = ()) -> str:
    """The columns are `first`, then the rows' keys. A missing value or None is an empty cell."""
    columns, text = _columns([first, *rows]), io.StringIO()
    # Quoted, text stays in its cell even where the spreadsheet splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(as_text, columns))
    writer.writerows([as_text(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _columns(rows: Sequence[Iterable[str]]) -> list[str]:
    """In the order of their first use. Those that a later row adds go before the column that follows them there."""
    columns: list[str] = []
    for keys in dict.fromkeys(map(tuple, rows)):
        place = len(columns)
        for key in reversed(keys):
            if key in columns:
                place = columns.index(key)
            else:
                columns.insert(place, key)
    return columns


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
