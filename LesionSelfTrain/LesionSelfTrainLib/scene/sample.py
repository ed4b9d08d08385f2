"""The breast phantom as scene nodes."""

from dataclasses import dataclass, replace

import slicer

from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import Phantom, breast_phantom

from .case import Case
from .mrml.geometry import ijkToRasOf, imageDataOf
from .mrml.segments import RESULT_COLOUR, Segment, newSegmentation, writeSegments
from .storage import readAnnotations, writeAnnotations

TRUTH = "Truth"


@dataclass(frozen=True)
class Sample:
    phantom: Phantom
    volume: slicer.vtkMRMLScalarVolumeNode  # shows the early phase of the series
    truth: slicer.vtkMRMLSegmentationNode  # hidden; its one segment has the ID `TRUTH`


def loadSample(scene: slicer.vtkMRMLScene, phantom: Phantom | None = None) -> Sample:
    phantom = phantom or breast_phantom()
    sequence = scene.AddNewNodeByClass("vtkMRMLSequenceNode", scene.GenerateUniqueName("BreastPhantom"))
    sequence.SetIndexName("phase")
    sequence.SetIndexUnit("")
    for number, phase in enumerate(map(Volume.of, phantom.phases)):
        frame = slicer.vtkMRMLScalarVolumeNode()
        frame.SetIJKToRASMatrix(ijkToRasOf(phase.grid))
        frame.SetAndObserveImageData(imageDataOf(phase.array))
        sequence.SetDataNodeAtValue(frame, str(number))
    browser = scene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode", f"{sequence.GetName()} browser")
    browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
    browser.SetSelectedItemNumber(1)
    volume = browser.GetProxyNode(sequence)
    volume.CreateDefaultDisplayNodes()
    volume.GetDisplayNode().AutoWindowLevelOff()
    volume.GetDisplayNode().SetWindowLevelMinMax(*volume.GetImageData().GetScalarRange())
    truth = newSegmentation(volume, "truth", None)
    truth.SetDisplayVisibility(False)
    mask = Volume.of(phantom.truth)
    writeSegments(truth, {TRUTH: Segment(TRUTH, RESULT_COLOUR, Volume(mask.array != 0, mask.grid).trimmed())}, None)
    return Sample(phantom, volume, truth)


def paintSample(sample: Sample) -> tuple[slicer.vtkMRMLSegmentationNode, str, str]:
    """Paint the phantom's example strokes, and give their segmentation, lesion ID and background ID."""
    case, labels = Case.of(sample.volume), Volume.of(sample.phantom.strokes)
    annotations = readAnnotations(case)
    masks = {label: Volume(labels.array == label, labels.grid).trimmed() for label in annotations.seeds}
    seeds = {label: replace(segment, mask=masks[label]) for label, segment in annotations.seeds.items()}
    writeAnnotations(case, replace(annotations, seeds=seeds))
    return case.seeds, case.lesionId, case.backgroundId
