"""Fill table and chart nodes."""

from collections.abc import Mapping, Sequence

import slicer
import vtk

from .nodes import remove

_LINE_COLOURS = ((0.12, 0.47, 0.71), (1, 0.5, 0.05), (0.17, 0.63, 0.17), (0.84, 0.15, 0.16), (0.58, 0.4, 0.74))


def filledTable(
    scene: slicer.vtkMRMLScene,
    node: slicer.vtkMRMLTableNode | None,
    name: str,
    columns: Mapping[str, Sequence[str] | Sequence[float]],
) -> slicer.vtkMRMLTableNode:
    """`node`, or a new one, holding just these columns."""
    node = node or scene.AddNewNodeByClass("vtkMRMLTableNode", name)
    table = vtk.vtkTable()
    for title, cells in columns.items():
        column = vtk.vtkStringArray() if all(isinstance(cell, str) for cell in cells) else vtk.vtkDoubleArray()
        column.SetName(title)
        for cell in cells:
            column.InsertNextValue(cell)
        table.AddColumn(column)
    with slicer.util.NodeModify(node):
        node.SetAndObserveTable(table)
        node.SetUseColumnTitleAsColumnHeader(True)
        node.SetLocked(True)
    return node


def removeChart(chart: slicer.vtkMRMLPlotChartNode | None) -> None:
    if chart is not None:
        for node in (*_linesOf(chart), chart.GetNodeReference("values"), chart):
            remove(node)


def filledChart(
    scene: slicer.vtkMRMLScene,
    chart: slicer.vtkMRMLPlotChartNode | None,
    name: str,
    axes: tuple[str, str],
    x: Sequence[float],
    lines: Mapping[str, Sequence[float]],
) -> slicer.vtkMRMLPlotChartNode:
    """`chart`, or a new one, showing just these lines."""
    chart = chart or scene.AddNewNodeByClass("vtkMRMLPlotChartNode", name)
    earlier = _linesOf(chart)
    chart.RemoveAllPlotSeriesNodeIDs()
    for series in earlier:
        remove(series)
    table = filledTable(scene, chart.GetNodeReference("values"), name, {axes[0]: x, **lines})
    chart.SetNodeReferenceID("values", table.GetID())
    for number, title in enumerate(lines):
        series = scene.AddNewNodeByClass("vtkMRMLPlotSeriesNode", title)
        series.SetPlotType(series.PlotTypeScatter)
        series.SetAndObserveTableNodeID(table.GetID())
        series.SetXColumnName(axes[0])
        series.SetYColumnName(title)
        series.SetColor(_LINE_COLOURS[number % len(_LINE_COLOURS)])
        chart.AddAndObservePlotSeriesNodeID(series.GetID())
    chart.SetTitle(name)
    chart.SetXAxisTitle(axes[0])
    chart.SetYAxisTitle(axes[1])
    return chart


def _linesOf(chart: slicer.vtkMRMLPlotChartNode) -> list[slicer.vtkMRMLPlotSeriesNode]:
    return [chart.GetNthPlotSeriesNode(index) for index in range(chart.GetNumberOfPlotSeriesNodes())]
