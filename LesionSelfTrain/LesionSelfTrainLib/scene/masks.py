"""Start from a mask: take another tool's segments as lesions, and fit lesions to the image."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.image.grid import Grid
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.measure.lesions import lesions_of
from lesion_self_train.progress import Progress, part_of

from . import lesions
from .i18n import _
from .mrml.geometry import Frame, merged, moved, unionOf
from .mrml.segments import masksByLabel, readSegments
from .mrml.volumes import readVolume
from .outline import refined
from .workspace import Workspace


def checkMasks(workspace: Workspace, node: slicer.vtkMRMLDisplayableNode | None) -> None:
    case = workspace.case
    if node is None:
        raise InputError(_("There is no mask; choose a segmentation or a label map."))
    if node in case.owned or node in case.drawnNodes():
        raise InputError(_("{name} is in use here already; choose another mask.").format(name=node.GetName()))
    case.checkOwn(node)


def addMasks(workspace: Workspace, node: slicer.vtkMRMLDisplayableNode) -> list[str]:
    """Copy the node's shown segments, or its labels, into the lesions, and give their IDs. The node is only hidden."""
    workspace.poll()
    checkMasks(workspace, node)
    grid, before = workspace.images().leading.grid, workspace.annotations.lesions
    inImage = {name: part for name, mask in _masksOf(node, workspace.case.frame) if (part := _inImage(mask, grid))}
    if not inImage:
        raise InputError(_("{name} shows nothing within this image; choose another mask.").format(name=node.GetName()))
    workspace.change(lambda annotations: lesions.withAdded(annotations, lesions_of(inImage)))
    node.SetDisplayVisibility(False)
    return [key for key in workspace.annotations.lesions if key not in before]


def refine(workspace: Workspace, keys: Sequence[str]) -> None:
    """Fit each of these lesions to the image, in one step that can be undone. Its strokes still hold."""
    workspace.poll()
    annotations, images, settings = workspace.annotations, workspace.images(), workspace.options.settings
    lesions.checkNotEdited(annotations, keys)
    tissues = [tissue.mask for lesion in annotations.lesions.values() for tissue in lesion.tissues.values()]
    settings = replace(settings, method=lst.Settings.method, scope="marked")

    def work(progress: Progress) -> dict[str, Volume | None]:
        segmenter = lst.Segmenter(images.channels(progress), None, settings)
        masks = {key: lesion.segment.mask for key, lesion in annotations.lesions.items()}
        fitted = {}
        for done, key in enumerate(keys):
            if rough := masks[key]:
                agreeing = lesions.agreeingSeeds(annotations.lesions[key].seeds, rough)
                seeds = merged([(label, segment.mask) for label, segment in agreeing.items()])
                others = unionOf([*(mask for other, mask in masks.items() if other != key), *tissues])
                share = part_of(progress, done / len(keys), (done + 1) / len(keys))
                fitted[key] = refined(segmenter, rough, seeds, others, share)
                masks[key] = fitted[key] or rough
        return fitted

    def land(fitted: Mapping[str, Volume | None]) -> None:
        lesions.checkUnchanged(workspace.annotations, annotations)
        workspace.change(lambda each: lesions.withMasks(each, {key: mask for key, mask in fitted.items() if mask}))
        if missed := [annotations.lesions[key].segment.name for key, mask in fitted.items() if mask is None]:
            workspace.notice = _("Left as it was, since no lesion shows there: {names}").format(names=", ".join(missed))

    workspace.jobs.start(work, land)


def _masksOf(node: slicer.vtkMRMLDisplayableNode, frame: Frame) -> list[tuple[str, Volume]]:
    """With names that differ."""
    if node.IsA("vtkMRMLLabelMapVolumeNode"):
        masks = masksByLabel(readVolume(node, node.GetParentTransformNode()))
        return [(str(label), moved(mask, node.GetParentTransformNode(), frame)) for label, mask in masks.items()]
    display, named = node.GetDisplayNode(), dict[str, Volume]()
    for key, segment in readSegments(node, frame).items():
        if segment.mask and (display is None or display.GetSegmentVisibility(key)):
            named[lesions.freeName(segment.name, named)] = segment.mask
    return list(named.items())


def _inImage(mask: Volume, image: Grid) -> Volume | None:
    covered = labels_on(mask.grid, Volume(np.broadcast_to(True, image.shape), image))
    return Volume(mask.array & covered, mask.grid).trimmed()
