"""The phases of a dynamic series, which is a Sequence of volumes or a MultiVolume."""

from collections.abc import Hashable

import numpy as np
import slicer

from lesion_self_train.image.inputs import channels_of
from lesion_self_train.image.volume import Volume

from .geometry import Frame, moved, transformKey
from .nodes import nodesOf
from .volumes import ownVoxels, readVolume, volumeKey

_FRAME_LABELS = "MultiVolume.FrameLabels"
_MOST_PHASES = 5  # unless the user chooses more


def seriesOf(volumeNode: slicer.vtkMRMLVolumeNode) -> slicer.vtkMRMLNode | None:
    """The series of which this volume shows one phase."""
    if volumeNode.GetAttribute(_FRAME_LABELS):
        return volumeNode
    browsers = nodesOf(volumeNode.GetScene(), "vtkMRMLSequenceBrowserNode")
    return next(filter(None, (browser.GetSequenceNode(volumeNode) for browser in browsers)), None)


def phaseTimes(series: slicer.vtkMRMLNode | None) -> tuple[list[str], str]:
    """Each phase's label, usually its time, and their unit."""
    if series is None:
        return [], ""
    if series.IsA("vtkMRMLSequenceNode"):
        return [series.GetNthIndexValue(index) for index in range(len(_frames(series)))], series.GetIndexUnit()
    labels = series.GetAttribute(_FRAME_LABELS)
    return labels.split(",") if labels else [], series.GetAttribute("MultiVolume.FrameIdentifyingDICOMTagUnits") or ""


def defaultPhases(series: slicer.vtkMRMLNode | None) -> list[int]:
    """All of a few phases, or an even spread of many."""
    count = len(phaseTimes(series)[0])
    return [round(index) for index in np.linspace(0, count - 1, min(count, _MOST_PHASES))]


def seriesKey(series: slicer.vtkMRMLNode | None) -> Hashable:
    if series is None:
        return None
    if series.IsA("vtkMRMLSequenceNode"):
        return tuple(map(volumeKey, _frames(series))), transformKey(_parent(series))
    return volumeKey(series)


def readPhases(series: slicer.vtkMRMLNode, frame: Frame) -> list[Volume]:
    if series.IsA("vtkMRMLSequenceNode"):
        return [moved(ownVoxels(node), _parent(series), frame) for node in _frames(series)]
    return channels_of(readVolume(series, frame))


def _frames(sequence: slicer.vtkMRMLSequenceNode) -> list[slicer.vtkMRMLVolumeNode]:
    nodes = (sequence.GetNthDataNode(index) for index in range(sequence.GetNumberOfDataNodes()))
    return [node for node in nodes if node.IsA("vtkMRMLScalarVolumeNode")]


def _parent(sequence: slicer.vtkMRMLSequenceNode) -> Frame:
    """A sequence lies where the volume that shows it does."""
    browsers = nodesOf(sequence.GetScene(), "vtkMRMLSequenceBrowserNode")
    proxy = next(filter(None, (browser.GetProxyNode(sequence) for browser in browsers)), None)
    return proxy.GetParentTransformNode() if proxy and proxy.IsA("vtkMRMLTransformableNode") else None
