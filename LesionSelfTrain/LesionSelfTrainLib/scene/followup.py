"""Follow the lesions of an earlier exam in the scene to the one in hand.

A lesion keeps its segment ID from one exam to the next, so the pairs outlast renaming and editing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import slicer

import lesion_self_train as lst
from lesion_self_train import InputError
from lesion_self_train.followup.changes import Change
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from . import lesions
from .annotations import Annotations, FollowUp, Lesion
from .case import Case
from .i18n import _
from .mrml.geometry import without
from .storage import readAnnotations
from .workspace import Workspace


def earlierCase(workspace: Workspace, volume: slicer.vtkMRMLVolumeNode | None) -> Case:
    """The case to follow up, or the reason why this volume will not do."""
    case, earlier = workspace.case, volume and Case.find(volume)
    if volume is None or earlier == case:
        raise InputError(_("There is no earlier exam; load it, outline its lesions, and choose its volume here."))
    if not (earlier and _masksByName(readAnnotations(earlier).lesions)):
        message = _("{name} has no lesions; go to it, and accept or add them first.")
        raise InputError(message.format(name=volume.GetName()))
    lesions.checkNothingInHand(workspace.annotations)
    return earlier


def followUp(workspace: Workspace, volume: slicer.vtkMRMLVolumeNode) -> None:
    """Carry the earlier lesions over and look for new ones; or, if this exam has its lesions, only pair them."""
    workspace.poll()
    earlier, annotations, images = earlierCase(workspace, volume), workspace.annotations, workspace.images()
    known, earlierImages, earlierId = readAnnotations(earlier).lesions, earlier.images().read(), earlier.volume.GetID()
    known = {key: lesion for key, lesion in known.items() if lesion.segment.mask}
    settings = asdict(replace(workspace.options.settings, method=lst.Settings.method, scope="marked"))

    def work(progress: Progress) -> Sequence[Change]:
        before, after = earlierImages.channels(progress), images.channels(progress)
        count = len(after) if len(before) == len(after) else 1  # only the leading images are sure to correspond
        outlined = _masksByName(annotations.lesions) or None
        exams = before[:count], _masksByName(known), after[:count], outlined
        return lst.follow_up(*exams, progress=progress, **settings).changes

    def land(changes: Sequence[Change]) -> None:
        lesions.checkUnchanged(workspace.annotations, annotations)
        workspace.change(lambda each: _followed(each, earlierId, list(known), changes))

    workspace.jobs.start(work, land)


def _masksByName(found: Mapping[str, Lesion]) -> dict[str, Volume]:
    masks: dict[str, Volume] = {}
    for lesion in found.values():
        if lesion.segment.mask:
            masks[lesions.freeName(lesion.segment.name, masks)] = lesion.segment.mask
    return masks


def _followed(annotations: Annotations, earlierId: str, keys: Sequence[str], changes: Sequence[Change]) -> Annotations:
    """`keys` are the earlier lesions' IDs, and their changes come first. A lesion of the user's keeps its voxels."""
    found, statuses, own = {}, {}, [lesion for lesion in annotations.lesions.values() if lesion.segment.mask]
    for index, change in enumerate(changes):
        key = keys[index] if index < len(keys) else lesions.newId()
        statuses[key] = change.status.value
        if change.later:
            parts = [lesion for lesion in own if _liesIn(lesion, change.later)]
            own = [lesion for lesion in own if lesion not in parts]
            lesion = lesions.unionOfLesions(parts) if parts else lesions.newLesion(change.name, change.later)
            found[key] = replace(lesion, segment=replace(lesion.segment, name=change.name))
    found |= {lesions.newId(): lesion for lesion in own}
    return replace(annotations, lesions=found, followUp=FollowUp(earlierId, statuses))


def _liesIn(lesion: Lesion, mask: Volume) -> bool:
    """Most of it, since the mask may have been resampled."""
    own = lesion.segment.mask
    outside = without(own, mask)
    return own is not None and (outside is None or 2 * outside.array.sum() < own.array.sum())
