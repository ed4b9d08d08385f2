"""The measurements of finished lesions, as a table and a chart."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import isfinite

import slicer

from lesion_self_train.measure.enhancement import Enhancement, measure_enhancement
from lesion_self_train.measure.lesions import Lesion, measure_lesions
from lesion_self_train.progress import Progress

from .geometry import worldPosition
from .images import ImageNodes, Images
from .segments import readSegment, segmentsOf
from .series import phaseTimes
from .tables import filledChart, filledTable
from .units import Units, counted


@dataclass(frozen=True)
class Row:
    """One connected lesion. A segment may hold several."""

    segmentId: str
    lesion: Lesion
    enhancement: Enhancement | None


def measuring(
    nodes: ImageNodes, images: Images, segmentation: slicer.vtkMRMLSegmentationNode, segmentIds: Sequence[str]
) -> Callable[[Progress], list[Row]]:
    """Read the segments, and give the work of measuring them."""
    masks = {key: mask for key in segmentIds if (mask := readSegment(segmentation, key, nodes.frame))}

    def measure(progress: Progress) -> list[Row]:
        phases, rows = images.phases(progress), []
        for done, (key, mask) in enumerate(masks.items()):
            for lesion in measure_lesions(mask, images.main):
                progress(done / len(masks), "Measuring")
                rows.append(Row(key, lesion, measure_enhancement(lesion, phases) if phases else None))
        return rows

    return measure


def lesionTable(
    table: slicer.vtkMRMLTableNode | None,
    rows: Sequence[Row],
    nodes: ImageNodes,
    segmentation: slicer.vtkMRMLSegmentationNode,
) -> slicer.vtkMRMLTableNode:
    """A row for each lesion, and a last one with their count and total load."""
    units, lesions = Units.of(nodes.volume), [row.lesion for row in rows]
    masks = [lesion.mask for lesion in lesions]
    positions = [worldPosition(lesion.centre, nodes.frame) for lesion in lesions]
    measures = {
        f"Axial diameter ({units.length})": [lesion.axial_diameter * units.lengthPerMm for lesion in lesions],
        f"3D diameter ({units.length})": [lesion.longest_diameter * units.lengthPerMm for lesion in lesions],
        **{f"{axis} (mm)": [position[index] for position in positions] for index, axis in enumerate("RAS")},
        "Mean intensity": [lesion.mean_intensity for lesion in lesions],
    }
    if curves := [row.enhancement for row in rows if row.enhancement]:
        measures["Peak enhancement (%)"] = [curve.peak for curve in curves]
        measures["Wash-out (%)"] = [curve.wash_out for curve in curves]
    columns = {
        "Lesion": [*_names(rows, segmentation), f"Total: {counted(len(rows))}"],
        f"{units.quantity} ({units.size})": [*(units.sizeOf([mask]) for mask in masks), units.sizeOf(masks)],
        **{title: [*map(_cell, values), ""] for title, values in measures.items()},
    }
    return filledTable(segmentation.GetScene(), table, f"{nodes.volume.GetName()} measurements", columns)


def enhancementChart(
    chart: slicer.vtkMRMLPlotChartNode | None,
    rows: Sequence[Row],
    nodes: ImageNodes,
    segmentation: slicer.vtkMRMLSegmentationNode,
) -> slicer.vtkMRMLPlotChartNode:
    labels, unit = phaseTimes(nodes.series)
    try:
        times, axis = [float(label) for label in labels], f"Time ({unit})" if unit else "Phase"
    except ValueError:
        times, axis = list(range(len(labels))), "Phase"
    named = zip(_names(rows, segmentation), rows, strict=True)
    lines = {name: row.enhancement.curve for name, row in named if row.enhancement}
    name, axes = f"{nodes.volume.GetName()} enhancement", (axis, "Enhancement (%)")
    return filledChart(segmentation.GetScene(), chart, name, axes, times[nodes.phases[0] :], lines)


def _names(rows: Sequence[Row], segmentation: slicer.vtkMRMLSegmentationNode) -> list[str]:
    """The number in front also keeps a spreadsheet from taking a name for a formula."""
    segments = segmentsOf(segmentation)
    return [f"{number}. {segments[row.segmentId].GetName()}" for number, row in enumerate(rows, start=1)]


def _cell(value: float) -> str:
    """One decimal, or three digits of a small value such as a diffusion coefficient."""
    if not isfinite(value):
        return ""
    return f"{value:.1f}" if abs(value) >= 1 else f"{value:.3g}"
