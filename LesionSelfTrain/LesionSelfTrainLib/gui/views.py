"""Steer Slicer's views."""

from collections.abc import Sequence

import slicer

from ..scene.geometry import frameOf
from ..scene.nodes import nodesOf


def volumesOnShow() -> list[slicer.vtkMRMLVolumeNode]:
    views = nodesOf(slicer.mrmlScene, "vtkMRMLSliceCompositeNode")
    return [
        slicer.mrmlScene.GetNodeByID(view.GetBackgroundVolumeID()) for view in views if view.GetBackgroundVolumeID()
    ]


def showVolume(volume: slicer.vtkMRMLVolumeNode, fit: bool = False) -> None:
    """With `fit` the views also turn to its slices, in which a stroke leaves no gaps."""
    slicer.util.setSliceViewerLayers(background=volume, fit=fit, rotateToVolumePlane=fit and frameOf(volume) is None)


def showChart(chart: slicer.vtkMRMLPlotChartNode) -> None:
    slicer.modules.plots.logic().ShowChartInLayout(chart)


def jumpTo(position: Sequence[float], centred: bool = True) -> None:
    """Bring every slice view to this RAS position, and mark it with the crosshair if that is on."""
    slicer.modules.markups.logic().JumpSlicesToLocation(*position, centred)
    slicer.util.getNode("vtkMRMLCrosshairNodedefault").SetCrosshairRAS(position)


def place(markups: slicer.vtkMRMLMarkupsNode) -> None:
    slicer.modules.markups.logic().SetActiveList(markups)
    slicer.app.applicationLogic().GetInteractionNode().SwitchToSinglePlaceMode()
