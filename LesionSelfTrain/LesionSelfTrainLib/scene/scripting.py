"""Segment and measure in one call each, on the calling thread."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import slicer

from lesion_self_train import InputError, Settings
from lesion_self_train.progress import Progress, silent

from .accept import writeOutline
from .images import ImageNodes
from .inputs import Inputs
from .outline import Outliner
from .report import lesionTable, measuring
from .segments import newSegmentation, segmentsOf
from .series import defaultPhases, seriesOf

type Volumes = slicer.vtkMRMLScalarVolumeNode | Sequence[slicer.vtkMRMLScalarVolumeNode]


def segment(
    volumes: Volumes,
    strokes: slicer.vtkMRMLSegmentationNode | None = None,
    lesionId: str = "",
    backgroundId: str = "",
    *,
    classIds: Sequence[str] = (),
    box: slicer.vtkMRMLMarkupsROINode | None = None,
    output: slicer.vtkMRMLSegmentationNode | None = None,
    model: str | PathLike[str] | None = None,
    threshold: float = 0.5,
    progress: Progress = silent,
    **settings: Any,
) -> tuple[slicer.vtkMRMLSegmentationNode, str]:
    """Add the lesion as a new segment, and give its segmentation and its ID. The strokes stay as they are.

    Args:
        volumes: One volume, or several of one patient. One that shows a Sequence or MultiVolume brings its phases.
        strokes: Holds the segments `lesionId`, `backgroundId` and `classIds`; optional with a box. Its other
            segments count as not this lesion, unless they surround the strokes.
        output: Receives the result; a new node by default. Its other segments count as not this lesion.
        model: A model file, which needs a box and no strokes.
        threshold: Above 0.5 the outline is tighter, below it looser.
        settings: Fields of `lesion_self_train.Settings`, such as `method` and `scope`.

    Raises:
        InputError: The input cannot be used; the scene is unchanged.
    """
    strokeIds = {lesionId, backgroundId, *classIds} - {""}
    if unknown := strokeIds - segmentsOf(strokes).keys():
        raise InputError(f"The strokes have no segment with the ID {min(unknown)!r}; give an ID, not a name.")
    images = _imageNodes(volumes)
    inputs = Inputs(
        images,
        strokes,
        lesionId,
        backgroundId,
        classIds,
        otherIds=[key for key in segmentsOf(strokes) if key not in strokeIds],
        finished=output,
        finishedIds=[] if output is strokes else list(segmentsOf(output)),
        box=box,
        settings=Settings(**settings),
        model=Path(model) if model else None,
    )
    outline = Outliner().work(inputs, threshold)(progress)
    outline.lesion()  # before the scene is touched
    output = output or newSegmentation(images.volume, "lesions", images.volume.GetParentTransformNode())
    return output, writeOutline(output, outline, inputs)[0]


def measure(
    volumes: Volumes, segmentation: slicer.vtkMRMLSegmentationNode, segmentIds: Sequence[str] | None = None
) -> slicer.vtkMRMLTableNode:
    """A new table of each connected lesion in these segments, or in all."""
    images, segmentIds = _imageNodes(volumes), list(segmentsOf(segmentation)) if segmentIds is None else segmentIds
    rows = measuring(images, images.read(), segmentation, segmentIds)(silent)
    return lesionTable(None, rows, images, segmentation)


def _imageNodes(volumes: Volumes) -> ImageNodes:
    nodes = list(volumes) if isinstance(volumes, Sequence) else [volumes]
    if not nodes or not all(isinstance(node, slicer.vtkMRMLScalarVolumeNode) for node in nodes):
        raise InputError("The images are not volume nodes; give one, or a list of them.")
    series = seriesOf(nodes[0])
    return ImageNodes(nodes[0], nodes[1:], series, defaultPhases(series))
