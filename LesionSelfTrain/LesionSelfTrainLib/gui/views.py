"""Steer Slicer's views."""

from collections.abc import Sequence

import slicer

from ..scene.mrml.geometry import frameOf
from ..scene.mrml.nodes import inScene, nodesOf, remove
from ..scene.mrml.rois import RoiDrawing, readRoi


def showVolume(volume: slicer.vtkMRMLVolumeNode, fit: bool = False) -> None:
    slicer.util.setSliceViewerLayers(background=volume)
    if fit:
        turnToSlices(volume)
        slicer.app.applicationLogic().FitSliceToAll(False, False)  # all views, as they are turned


def turnToSlices(volume: slicer.vtkMRMLVolumeNode) -> None:
    """In the volume's own slices a stroke leaves no gaps, and a flat box lies on one slice."""
    for view in nodesOf(slicer.mrmlScene, "vtkMRMLSliceNode") if frameOf(volume) is None else ():
        view.RotateToVolumePlane(volume)


def showChart(chart: slicer.vtkMRMLPlotChartNode) -> None:
    slicer.modules.plots.logic().ShowChartInLayout(chart)


def showTable(table: slicer.vtkMRMLTableNode) -> None:
    layout, application = slicer.app.layoutManager(), slicer.app.applicationLogic()
    layout.setLayout(slicer.modules.tables.logic().GetLayoutWithTable(layout.layout))
    application.GetSelectionNode().SetActiveTableID(table.GetID())
    application.PropagateTableSelection()


def jumpTo(position: Sequence[float], centred: bool = True) -> None:
    """Bring every slice view to this RAS position, and mark it with the crosshair if that is on."""
    slicer.modules.markups.logic().JumpSlicesToLocation(*position, centred)
    slicer.util.getNode("vtkMRMLCrosshairNodedefault").SetCrosshairRAS(position)


class RoiPlacement:
    """Lets the user's next two clicks place a box."""

    def __init__(self, volume: slicer.vtkMRMLVolumeNode) -> None:
        self._drawing, self._mouse = RoiDrawing(volume), slicer.app.applicationLogic().GetInteractionNode()
        turnToSlices(volume)
        slicer.modules.markups.logic().SetActiveList(self._drawing.node)
        self._mouse.SwitchToSinglePlaceMode()

    def isOver(self) -> bool:
        return self._mouse.GetCurrentInteractionMode() != self._mouse.Place or not inScene(self._drawing.node)

    def end(self) -> slicer.vtkMRMLMarkupsROINode | None:
        """The box, if it got both its corners."""
        self._mouse.SwitchToViewTransformMode()
        self._drawing.finish()
        if inScene(self._drawing.node) and readRoi(self._drawing.node):
            return self._drawing.node
        remove(self._drawing.node)
        return None
