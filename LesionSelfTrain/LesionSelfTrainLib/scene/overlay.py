"""The nodes that show a preview. They are never saved with the scene."""

from dataclasses import replace

import slicer

import lesion_self_train as lst
from lesion_self_train.image.labels import LESION

from .i18n import _
from .mrml.leftovers import PREVIEW_NAME, PROBABILITY_NAME
from .mrml.nodes import inScene, remove
from .mrml.segments import Segment, writeSegments
from .mrml.views import Foreground
from .mrml.volumes import writeVolume
from .outline import Outline
from .prompt import Prompt

_PREVIEW_COLOUR = (1.0, 1.0, 0.0)  # no segment gets it by default
_LINE_WIDTH = 2  # a bold line with no fill, unlike a segment
_FAINTEST = 0.05  # lower probabilities stay transparent


class Overlay:
    """An outline as a segmentation and, on request, its probabilities as a volume."""

    def __init__(self, scene: slicer.vtkMRMLScene) -> None:
        self._scene, self._foreground = scene, Foreground(scene)
        self.segmentation: slicer.vtkMRMLSegmentationNode | None = None
        self.probability: slicer.vtkMRMLScalarVolumeNode | None = None
        self.in3D = self.withProbability = False

    def isIntact(self) -> bool:
        return inScene(self.segmentation)

    def show(self, outline: Outline, prompt: Prompt, result: lst.Result | None) -> None:
        frame = prompt.images.frame
        if self.segmentation is None or not self.isIntact():
            self.segmentation = self._newSegmentation()
        self.segmentation.SetAndObserveTransformNodeID(frame and frame.GetID())
        looks = {**prompt.seeds, LESION: Segment(_("Preview"), _PREVIEW_COLOUR)}
        found = {label: mask for label, mask in outline.masks.items() if mask and label in looks}
        segments = {str(label): replace(looks[label], mask=mask) for label, mask in found.items()}
        writeSegments(self.segmentation, segments, frame)
        if self.in3D and segments:
            self.segmentation.CreateClosedSurfaceRepresentation()
        if not (self.withProbability and result and inScene(self.probability)):
            self._clearProbability()
        if self.withProbability and result:
            self.probability = self.probability or self._newProbability()
            writeVolume(self.probability, result.crop_probability, frame)
            self._foreground.show(self.probability)

    def clear(self) -> None:
        self._clearProbability()
        remove(self.segmentation)
        self.segmentation = None

    def _clearProbability(self) -> None:
        self._foreground.restore()
        remove(self.probability)
        self.probability = None

    def _newSegmentation(self) -> slicer.vtkMRMLSegmentationNode:
        node = self._temporary("vtkMRMLSegmentationNode", PREVIEW_NAME)
        node.GetDisplayNode().SetVisibility2DFill(False)
        node.GetDisplayNode().SetSliceIntersectionThickness(_LINE_WIDTH)
        return node

    def _newProbability(self) -> slicer.vtkMRMLScalarVolumeNode:
        node = self._temporary("vtkMRMLScalarVolumeNode", PROBABILITY_NAME)
        display = node.GetDisplayNode()
        display.AutoWindowLevelOff()
        display.SetWindowLevelMinMax(0, 1)
        display.SetThreshold(_FAINTEST, 2)
        display.ApplyThresholdOn()
        display.SetAndObserveColorNodeID("vtkMRMLColorTableNodeFileInferno.txt")
        return node

    def _temporary(self, className: str, name: str) -> slicer.vtkMRMLDisplayableNode:
        node = getattr(slicer, className)()
        node.SetName(name)
        node.SaveWithSceneOff()
        self._scene.AddNode(node)
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().SaveWithSceneOff()
        return node
