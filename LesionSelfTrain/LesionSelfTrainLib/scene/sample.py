"""The breast phantom as scene nodes."""

from dataclasses import dataclass

import slicer

from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import Phantom, breast_phantom

from .exam import Exam
from .geometry import ijkToRasOf, imageDataOf
from .segments import RESULT_COLOUR, addSegment, newSegmentation, writeSegment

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
    writeSegment(truth, addSegment(truth, TRUTH, RESULT_COLOUR, TRUTH), Volume.of(phantom.truth).trimmed(), None)
    return Sample(phantom, volume, truth)


def paintSample(sample: Sample) -> tuple[slicer.vtkMRMLSegmentationNode, str, str]:
    """Paint the phantom's example strokes, and give their segmentation, lesion ID and background ID."""
    exam, strokes = Exam.of(sample.volume), Volume.of(sample.phantom.strokes)
    for label, key in exam.prepareStrokes().items():
        writeSegment(exam.strokes, key, Volume(strokes.array == label, strokes.grid).trimmed(), None)
    return exam.strokes, exam.lesionId, exam.backgroundId
