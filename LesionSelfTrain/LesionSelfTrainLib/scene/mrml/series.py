"""The frames of a series, which is a Sequence of volumes or a MultiVolume."""

from collections.abc import Hashable

import slicer

from lesion_self_train.image.inputs import channels_of
from lesion_self_train.image.phases import Acquisition, find_phases, frame_acquisitions
from lesion_self_train.image.volume import Volume

from .geometry import Frame, moved, transformKey
from .nodes import cachedOn, nodesOf
from .volumes import ownVoxels, readVolume, volumeKey

_LABELS = "MultiVolume.FrameLabels"
_TAG = "MultiVolume.FrameIdentifyingDICOMTagName"
_UNIT = "MultiVolume.FrameIdentifyingDICOMTagUnits"


def seriesOf(volumeNode: slicer.vtkMRMLVolumeNode) -> slicer.vtkMRMLNode | None:
    """The series of which this volume shows one frame."""
    if volumeNode.GetAttribute(_LABELS) and not any(_sequencesOf(volumeNode)):
        return volumeNode
    return next(filter(None, _sequencesOf(volumeNode)), None)


def frameLabels(series: slicer.vtkMRMLNode) -> tuple[list[str], str]:
    """Each frame's label, usually its time, and their unit. A Sequence from DICOM keeps them as a MultiVolume does."""
    labels = series.GetAttribute(_LABELS).split(",") if series.GetAttribute(_LABELS) else []
    if series.IsA("vtkMRMLSequenceNode") and len(labels) != (count := len(_frames(series))):
        return [series.GetNthIndexValue(index) for index in range(count)], series.GetIndexUnit()
    return labels, series.GetAttribute(_UNIT) or ""


def acquisitionsOf(series: slicer.vtkMRMLNode) -> list[Acquisition]:
    return frame_acquisitions(*frameLabels(series), series.GetAttribute(_TAG) or "")


def phasesOf(series: slicer.vtkMRMLNode) -> list[int]:
    """The frames that are the phases of a DCE scan: none of a diffusion or multi-echo series."""
    acquisitions = acquisitionsOf(series)
    key = seriesKey(series), tuple(acquisitions)
    return cachedOn(series, key, lambda: find_phases(readFrames(series, _parent(series)), acquisitions))


def seriesKey(series: slicer.vtkMRMLNode) -> Hashable:
    if series.IsA("vtkMRMLSequenceNode"):
        return tuple(map(volumeKey, _frames(series))), transformKey(_parent(series))
    return volumeKey(series)


def readFrames(series: slicer.vtkMRMLNode, frame: Frame) -> list[Volume]:
    if series.IsA("vtkMRMLSequenceNode"):
        return [moved(ownVoxels(node), _parent(series), frame) for node in _frames(series)]
    return channels_of(readVolume(series, frame))


def _sequencesOf(volumeNode: slicer.vtkMRMLVolumeNode) -> list[slicer.vtkMRMLSequenceNode | None]:
    return [each.GetSequenceNode(volumeNode) for each in nodesOf(volumeNode.GetScene(), "vtkMRMLSequenceBrowserNode")]


def _frames(sequence: slicer.vtkMRMLSequenceNode) -> list[slicer.vtkMRMLVolumeNode]:
    nodes = (sequence.GetNthDataNode(index) for index in range(sequence.GetNumberOfDataNodes()))
    return [node for node in nodes if node.IsA("vtkMRMLScalarVolumeNode")]


def _parent(sequence: slicer.vtkMRMLNode) -> Frame:
    """A sequence lies where the volume that shows it does."""
    if not sequence.IsA("vtkMRMLSequenceNode"):
        return sequence.GetParentTransformNode()
    browsers = nodesOf(sequence.GetScene(), "vtkMRMLSequenceBrowserNode")
    proxy = next(filter(None, (browser.GetProxyNode(sequence) for browser in browsers)), None)
    return proxy.GetParentTransformNode() if proxy and proxy.IsA("vtkMRMLTransformableNode") else None
