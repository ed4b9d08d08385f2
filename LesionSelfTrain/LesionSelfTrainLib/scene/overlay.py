"""The nodes that show a preview. They are never saved with the scene."""

import slicer

from lesion_self_train.image.labels import LESION

from .inputs import Inputs
from .leftovers import PREVIEW_NAME, PROBABILITY_NAME
from .nodes import inScene, nodesOf, remove
from .outline import Outline
from .segments import addSegment, segmentsOf, writeSegment
from .volumes import writeVolume

_PREVIEW_COLOUR = (1.0, 0.85, 0.2)
_FILL_OPACITY = 0.12  # the image must show through
_PROBABILITY_OPACITY = 0.6
_FAINTEST = 0.05  # lower probabilities stay transparent


class Overlay:
    """An outline as a segmentation and, on request, its probabilities as a volume."""

    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self._scene = scene
        self.segmentation: slicer.vtkMRMLSegmentationNode | None = None
        self.probability: slicer.vtkMRMLScalarVolumeNode | None = None
        self.in3D = self.withProbability = False
        self._foregrounds: dict[slicer.vtkMRMLSliceCompositeNode, tuple[str | None, float]] = {}

    def show(self, outline: Outline, inputs: Inputs) -> None:
        if self.segmentation is None or not inScene(self.segmentation):
            self.segmentation = self._temporary("vtkMRMLSegmentationNode", PREVIEW_NAME)
        self._showOutline(self.segmentation, outline, inputs)
        if not (self.withProbability and inScene(self.probability)):
            self._clearProbability()
        if self.withProbability:
            self.probability = self.probability or self._newProbability()
            writeVolume(self.probability, outline.result.crop_probability, inputs.images.frame)
            self._bringToViews(self.probability)

    def clear(self) -> None:
        self._clearProbability()
        remove(self.segmentation)
        self.segmentation = None

    def _clearProbability(self) -> None:
        """The views get back the foreground that they had."""
        for view, (volumeId, opacity) in self._foregrounds.items():
            if self.probability and view.GetForegroundVolumeID() == self.probability.GetID():
                view.SetForegroundVolumeID(volumeId if volumeId and self._scene.GetNodeByID(volumeId) else None)
                view.SetForegroundOpacity(opacity)
        remove(self.probability)
        self.probability, self._foregrounds = None, {}

    def _showOutline(self, node: slicer.vtkMRMLSegmentationNode, outline: Outline, inputs: Inputs) -> None:
        frame, strokes = inputs.images.frame, segmentsOf(inputs.strokes)
        node.SetAndObserveTransformNodeID(frame and frame.GetID())
        masks = {label: mask for label, mask in outline.masks.items() if mask}
        for key in segmentsOf(node).keys() - map(str, masks):
            node.RemoveSegment(key)
        for label, mask in masks.items():
            tissue = None if label == LESION else strokes[inputs.strokeIds[label]]
            name, colour = (tissue.GetName(), tissue.GetColor()) if tissue else ("Preview", _PREVIEW_COLOUR)
            # A segment that stays spares every view from building its display anew.
            if segment := segmentsOf(node).get(str(label)):
                segment.SetName(name)
                segment.SetColor(colour)
            else:
                addSegment(node, name, colour, str(label))
            writeSegment(node, str(label), mask, frame)
        node.GetDisplayNode().SetOpacity2DFill(_FILL_OPACITY)
        if self.in3D and segmentsOf(node):
            node.CreateClosedSurfaceRepresentation()

    def _newProbability(self) -> slicer.vtkMRMLScalarVolumeNode:
        node = self._temporary("vtkMRMLScalarVolumeNode", PROBABILITY_NAME)
        display = node.GetDisplayNode()
        display.AutoWindowLevelOff()
        display.SetWindowLevelMinMax(0, 1)
        display.SetThreshold(_FAINTEST, 2)
        display.ApplyThresholdOn()
        display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeFileInferno.txt")
        return node

    def _bringToViews(self, node: slicer.vtkMRMLScalarVolumeNode) -> None:
        for view in set(nodesOf(self._scene, "vtkMRMLSliceCompositeNode")) - self._foregrounds.keys():
            self._foregrounds[view] = view.GetForegroundVolumeID(), view.GetForegroundOpacity()
            view.SetForegroundVolumeID(node.GetID())
            view.SetForegroundOpacity(_PROBABILITY_OPACITY)

    def _temporary(self, className: str, name: str) -> slicer.vtkMRMLDisplayableNode:
        node = getattr(slicer, className)()
        node.SetName(name)
        node.SaveWithSceneOff()
        self._scene.AddNode(node)
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().SaveWithSceneOff()
        return node
