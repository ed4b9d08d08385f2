"""Segment and measure in one call each, on the calling thread."""

from collections.abc import Collection, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import slicer

from lesion_self_train import InputError, Settings
from lesion_self_train.features.lesion import FeatureSettings
from lesion_self_train.image.labels import LESION
from lesion_self_train.measure.lesions import lesions_of
from lesion_self_train.measure.table import lesion_rows
from lesion_self_train.progress import Progress, silent

from .i18n import _
from .images import ImageNodes
from .lesions import freeNames, newId, newLesion, tissuesOf
from .mrml.rois import readRoi
from .mrml.segments import newSegmentation, readSegments, writeSegments
from .outline import Outliner
from .prompt import Prompt
from .table import lesionTable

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
        model: A model file, which needs a box or strokes, unless it searches whole images.
        threshold: Above 0.5 the outline is tighter, below it looser.
        settings: Fields of `lesion_self_train.Settings`, such as `method` and `scope`.

    Raises:
        InputError: The input cannot be used; the scene is unchanged.
    """
    images = _imageNodes(volumes)
    ids, drawn = dict(enumerate([lesionId, backgroundId, *classIds], start=LESION)), readSegments(strokes, images.frame)
    _checkIds(ids.values(), drawn)
    present = readSegments(output, images.frame)
    prompt = Prompt(
        images,
        {label: drawn[key] for label, key in ids.items() if key},
        readRoi(box),
        [] if output is strokes else list(present.values()),
        [segment for key, segment in drawn.items() if key not in ids.values()],
        Settings(**settings),
        Path(model) if model else None,
        threshold,
    )
    outline = Outliner().work(prompt)(progress)
    name, key = next(freeNames({segment.name for segment in present.values()})), newId()
    found = {key: newLesion(name, outline.lesion()).segment, **tissuesOf(outline, prompt.seeds, name)}
    output = output or newSegmentation(images.volume, "lesions", images.volume.GetParentTransformNode())
    writeSegments(output, {**present, **found}, images.frame)
    return output, key


def measure(
    volumes: Volumes,
    segmentation: slicer.vtkMRMLSegmentationNode,
    segmentIds: Sequence[str] | None = None,
    *,
    features: bool = False,
    binWidth: float | None = None,
) -> slicer.vtkMRMLTableNode:
    """A new table of each connected lesion in these segments, or in all. `features` adds texture and shape."""
    nodes = _imageNodes(volumes)
    images, segments = nodes.read(), readSegments(segmentation, nodes.frame)
    _checkIds(segmentIds or (), segments)
    chosen = [segments[key] for key in (segments if segmentIds is None else segmentIds)]
    lesions = [part for each in chosen if each.mask for part in lesions_of({each.name: each.mask}, split=True)]
    settings = FeatureSettings(bin_width=binWidth) if features or binWidth else None
    rows = lesion_rows("", lesions, images.leading, images.phases(), images.units, settings)
    return lesionTable(None, nodes.volume, images.units, rows)


def _imageNodes(volumes: Volumes) -> ImageNodes:
    nodes = list(volumes) if isinstance(volumes, Sequence) else [volumes]
    if not nodes or not all(isinstance(node, slicer.vtkMRMLScalarVolumeNode) for node in nodes):
        raise InputError(_("The images are not volume nodes; give one, or a list of them."))
    return ImageNodes.of(nodes[0], nodes)


def _checkIds(ids: Iterable[str], segments: Collection[str]) -> None:
    if unknown := set(ids) - {"", *segments}:
        raise InputError(_("There is no segment with the ID {id!r}; give an ID, not a name.").format(id=min(unknown)))
