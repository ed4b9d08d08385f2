"""Write a CSV file that a spreadsheet opens safely."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..atomic import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\N{FULLWIDTH EQUALS SIGN}")


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """The columns are the rows' keys in the order of their first use. A missing value or None is an empty cell."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    # The byte-order mark tells Excel that this is UTF-8.
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        # Quoted, text stays in its cell even where the spreadsheet splits at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_as_text, columns))
        writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
