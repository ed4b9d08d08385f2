"""What the slice views show, and which of them a node appears in."""

from collections.abc import Collection, Iterable

import slicer

from .nodes import nodesOf

_FOREGROUND_OPACITY = 0.6


class Foreground:
    """Lays a volume over the slice views, and gives them back what they had."""

    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self._scene, self._volumeId = scene, ""
        self._before: dict[slicer.vtkMRMLSliceCompositeNode, tuple[str | None, float]] = {}

    def show(self, volume: slicer.vtkMRMLVolumeNode) -> None:
        self._volumeId = volume.GetID()
        for layers in set(nodesOf(self._scene, "vtkMRMLSliceCompositeNode")) - self._before.keys():
            self._before[layers] = layers.GetForegroundVolumeID(), layers.GetForegroundOpacity()
            layers.SetForegroundVolumeID(self._volumeId)
            layers.SetForegroundOpacity(_FOREGROUND_OPACITY)

    def restore(self) -> None:
        for layers, (volumeId, opacity) in self._before.items():
            if layers.GetForegroundVolumeID() == self._volumeId:
                layers.SetForegroundVolumeID(volumeId if volumeId and self._scene.GetNodeByID(volumeId) else None)
                layers.SetForegroundOpacity(opacity)
        self._before = {}


def volumesOnShow(scene: slicer.vtkMRMLScene) -> dict[str, slicer.vtkMRMLVolumeNode]:
    """The background image of each slice view, by the view's ID. A view outside the layout does not count."""
    views = {view.GetLayoutName(): view for view in nodesOf(scene, "vtkMRMLSliceNode") if view.IsMappedInLayout()}
    shown = {
        views[layers.GetLayoutName()].GetID(): scene.GetNodeByID(layers.GetBackgroundVolumeID() or "")
        for layers in nodesOf(scene, "vtkMRMLSliceCompositeNode")
        if layers.GetLayoutName() in views
    }
    return {
        view: volume
        for view, volume in shown.items()
        if volume and volume.GetImageData() and not volume.IsA("vtkMRMLLabelMapVolumeNode")
    }


def showOnlyIn(nodes: Iterable[slicer.vtkMRMLDisplayableNode | None], viewIds: Collection[str]) -> None:
    """With no IDs, the nodes appear in every view."""
    for display in _displaysOf(nodes):
        if set(map(display.GetNthViewNodeID, range(display.GetNumberOfViewNodeIDs()))) != set(viewIds):
            display.SetViewNodeIDs(list(viewIds))


def followHideKey(scene: slicer.vtkMRMLScene, nodes: Iterable[slicer.vtkMRMLSegmentationNode | None]) -> None:
    """Slicer's `g` turns the scene's first segmentation transparent and no other. These nodes do as that one does."""
    first = _firstDisplay(scene)
    for display in _displaysOf(nodes):
        if first and bool(display.GetOpacity()) != bool(first.GetOpacity()):
            display.SetOpacity(float(bool(first.GetOpacity())))


def undoHideKey(scene: slicer.vtkMRMLScene) -> None:
    if (first := _firstDisplay(scene)) and not first.GetOpacity():
        first.SetOpacity(1)


def _firstDisplay(scene: slicer.vtkMRMLScene) -> slicer.vtkMRMLSegmentationDisplayNode | None:
    displays = nodesOf(scene, "vtkMRMLSegmentationDisplayNode")
    return next((node for node in displays if node.GetVisibility2DOutline() or node.GetVisibility2DFill()), None)


def _displaysOf(nodes: Iterable[slicer.vtkMRMLDisplayableNode | None]) -> list[slicer.vtkMRMLDisplayNode]:
    return [node.GetDisplayNode() for node in nodes if node and node.GetDisplayNode()]
