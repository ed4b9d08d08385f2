"""The engine's rows of measurements as a table node."""

from collections.abc import Sequence
from typing import Any

import slicer

from lesion_self_train.cohort.csv_file import as_text
from lesion_self_train.image.units import Units
from lesion_self_train.measure.table import length_suffix, size_column

from .i18n import _
from .mrml.geometry import frameOf, worldPosition
from .mrml.tables import filledTable
from .sizes import counted, sizeText

_POSITION = ("r_mm", "a_mm", "s_mm")


def lesionTable(
    table: slicer.vtkMRMLTableNode | None,
    volume: slicer.vtkMRMLVolumeNode,
    units: Units,
    rows: Sequence[dict[str, Any]],
) -> slicer.vtkMRMLTableNode:
    """A row for each lesion, and a last one with their count and total load.

    Scripts find the first columns by their titles, so those are never translated. The rest are as in the CSV file.
    """
    rows, size = [_inWorld(row, volume) for row in rows], size_column(units)
    titles = {
        f"axial_diameter_{length_suffix(units)}": f"Axial diameter ({units.length_unit})",
        f"longest_diameter_{length_suffix(units)}": f"3D diameter ({units.length_unit})",
        **({key: f"{key[0].upper()} (mm)" for key in _POSITION} if units.calibrated else {}),
        "mean_intensity": "Mean intensity",
    }
    keys = dict.fromkeys(key for row in rows for key in row if key not in ("case", "lesion", size))
    if "mean_wash_out_pct" in keys:
        titles |= {"mean_peak_enhancement_pct": "Peak enhancement (%)", "mean_wash_out_pct": "Wash-out (%)"}
    sizes = [row[size] for row in rows]
    columns = {
        "Lesion": [
            *(str(as_text(row["lesion"])) for row in rows),
            _("Total: {lesions}").format(lesions=counted(len(rows))),
        ],
        f"{units.quantity.capitalize()} ({units.size_unit})": [sizeText(each, units) for each in (*sizes, sum(sizes))],
        **{title: [*(cell(row.get(key)) for row in rows), ""] for key, title in titles.items()},
        **{key: [*(_exact(row.get(key)) for row in rows), ""] for key in keys if key not in titles},
    }
    return filledTable(volume.GetScene(), table, _("{name} measurements").format(name=volume.GetName()), columns)


def changeTable(
    table: slicer.vtkMRMLTableNode | None, volume: slicer.vtkMRMLVolumeNode, rows: Sequence[dict[str, Any]]
) -> slicer.vtkMRMLTableNode:
    """A follow-up's rows, as in the CSV file."""
    rows = [_inWorld(row, volume) for row in rows]
    keys = dict.fromkeys(key for row in rows for key in row if key != "case")
    columns = {key: [_exact(as_text(row.get(key))) for row in rows] for key in keys}
    return filledTable(volume.GetScene(), table, _("{name} changes").format(name=volume.GetName()), columns)


def cell(value: object) -> str:
    """One decimal, or three digits of a small value such as a diffusion coefficient."""
    if not isinstance(value, float):
        return _exact(value)
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.3g}"


def _exact(value: object) -> str:
    return "" if value is None else str(value)


def _inWorld(row: dict[str, Any], volume: slicer.vtkMRMLVolumeNode) -> dict[str, Any]:
    """Under a warp, the engine works in the volume's own space."""
    if frameOf(volume) is None or _POSITION[0] not in row:
        return row
    right, anterior, superior = (row[key] for key in _POSITION)
    return row | dict(zip(_POSITION, worldPosition((-right, -anterior, superior), frameOf(volume)), strict=True))
