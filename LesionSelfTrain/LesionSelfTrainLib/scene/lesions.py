"""Accept, edit, rename, delete, split and merge lesions. Each function gives new annotations and touches no node."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from uuid import uuid4

import numpy as np
from scipy import ndimage as ndi

from lesion_self_train import InputError
from lesion_self_train.followup.changes import Status
from lesion_self_train.image.grid import TOUCHING, Grid
from lesion_self_train.image.labels import BACKGROUND, LESION
from lesion_self_train.image.parts import parts_of
from lesion_self_train.image.volume import Volume
from lesion_self_train.measure.lesions import NamedMask

from .annotations import Annotations, Lesion
from .i18n import _
from .mrml.geometry import Frame, unionOf, without
from .mrml.segments import RESULT_COLOUR, Colour, Segment
from .outline import Outline

_TISSUE_COLOURS = ((0.8, 0.47, 0.65), (0.2, 0.85, 0.85), (0.9, 0.62, 0.0), (0.58, 0.4, 0.9))
_WAIST_STEPS = 20  # depths at which a lesion is tried for a waist


def newId() -> str:
    return uuid4().hex


def freeNames(taken: Collection[str]) -> Iterator[str]:
    """Never translated, since other programs find lesions by this word."""
    return (name for number in count(1) if (name := f"Lesion {number}") not in taken)


def freeName(name: str, taken: Collection[str]) -> str:
    """`name`, numbered if it is taken."""
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in names if each not in taken)


def newLesion(name: str, mask: Volume | None) -> Lesion:
    return Lesion(Segment(name, RESULT_COLOUR, mask).asLesion())


def tissuesOf(outline: Outline, seeds: Mapping[int, Segment], lesionName: str) -> dict[str, Segment]:
    return {
        newId(): Segment(f"{seeds[label].name} ({lesionName})", seeds[label].colour, mask).asFinished()
        for label, mask in outline.masks.items()
        if mask and label > BACKGROUND
    }


def accepted(annotations: Annotations, outline: Outline) -> Annotations:
    """Each separate part of the outline becomes a lesion with a name of its own. An edited lesion stays one."""
    seeds = {label: segment for label, segment in annotations.seeds.items() if segment.mask}
    if edited := annotations.lesions.get(annotations.editing):
        found = {annotations.editing: replace(edited.segment, mask=outline.lesion()).asLesion()}
    else:
        parts = zip(unusedNames(annotations), parts_of(outline.lesion()), strict=False)
        found = {newId(): newLesion(name, mask).segment for name, mask in parts}
    lesions = {key: Lesion(segment, {}, seeds, annotations.roi) for key, segment in found.items()}
    key, largest = next(iter(lesions.items()))
    tissues = tissuesOf(outline, seeds, largest.segment.name)
    lesions[key] = replace(largest, tissues=tissues or (edited.tissues if edited and len(outline.masks) == 1 else {}))
    return replace(annotations.cleared(), lesions={**annotations.lesions, **lesions})


def withAdded(annotations: Annotations, masks: Sequence[NamedMask]) -> Annotations:
    """Each mask becomes a lesion, but for the voxels that an earlier one holds."""
    lesions = dict(annotations.lesions)
    taken = unionOf([lesion.segment.mask for lesion in lesions.values()])
    for name, mask in masks:
        if free := without(mask, taken):
            names = _takenNames(replace(annotations, lesions=lesions))
            name = f"Lesion {name}" if name.isdecimal() else name
            lesions[newId()], taken = newLesion(freeName(name, names), free), unionOf([taken, free])
    if len(lesions) == len(annotations.lesions):
        raise InputError(_("All of this mask is among the lesions already."))
    return replace(annotations, lesions=lesions)


def checkUnchanged(now: Annotations, before: Annotations) -> None:
    """Work that began on other lesions must not overwrite these."""
    if (now.lesions, now.editing) != (before.lesions, before.editing):
        raise InputError(_("The lesions were changed meanwhile, so the result is dropped; start it again."))


def checkNothingInHand(annotations: Annotations) -> None:
    if annotations.isInHand:
        raise InputError(_("Another outline is in hand; accept or clear it first."))


def editing(annotations: Annotations, key: str, image: Grid, frame: Frame) -> Annotations:
    """Take a lesion in hand just as it is now. Of its strokes and box, those come back that still agree with it."""
    checkNothingInHand(annotations)
    lesion = annotations.lesions[key]
    mask, seeds = lesion.segment.mask, dict(annotations.seeds)
    classes = {segment.name: label for label, segment in seeds.items() if label > BACKGROUND}
    masks = {LESION: mask}
    for label, segment in agreeingSeeds(lesion.seeds, mask).items():
        if label > BACKGROUND:
            label = classes.get(segment.name) or max([BACKGROUND, *seeds]) + 1
            masks[label] = next(
                (each.mask for each in lesion.tissues.values() if each.name.startswith(segment.name)), None
            )
        seeds[label] = replace(seeds.get(label, segment), mask=segment.mask)
    roi = None if lesion.roi and without(mask, lesion.roi.reach(image, frame)) else lesion.roi
    return replace(annotations, seeds=seeds, roi=roi, outline=Outline(masks), editing=key)


def agreeingSeeds(seeds: Mapping[int, Segment], mask: Volume | None) -> dict[int, Segment]:
    """Lesion seeds inside the mask, and all others outside it."""
    outside = {label: without(segment.mask, mask) for label, segment in seeds.items()}
    if LESION in seeds:
        outside[LESION] = without(seeds[LESION].mask, outside[LESION])
    return {label: replace(seeds[label], mask=part) for label, part in outside.items() if part}


def withTissueClass(annotations: Annotations, name: str) -> Annotations:
    label = max(annotations.seeds) + 1
    return replace(annotations, seeds={**annotations.seeds, label: Segment(name, tissueColour(label))})


def tissueColour(label: int) -> Colour:
    return _TISSUE_COLOURS[(label - BACKGROUND - 1) % len(_TISSUE_COLOURS)]


def renamed(annotations: Annotations, key: str, name: str) -> Annotations:
    name, lesion = " ".join(name.split()), annotations.lesions[key]
    if not name:
        raise InputError(_("A lesion needs a name; type one."))
    if any(other.segment.name == name for other in annotations.lesions.values() if other is not lesion):
        raise InputError(_("Another lesion is called {name}; type a different name.").format(name=name))
    return _replaced(annotations, {key: {key: replace(lesion, segment=replace(lesion.segment, name=name))}})


def withMasks(annotations: Annotations, masks: Mapping[str, Volume | None]) -> Annotations:
    lesions = {key: annotations.lesions[key] for key in masks}
    changed = {key: replace(each, segment=replace(each.segment, mask=masks[key])) for key, each in lesions.items()}
    return _replaced(annotations, {key: {key: lesion} for key, lesion in changed.items()})


def deleted(annotations: Annotations, keys: Sequence[str]) -> Annotations:
    return _replaced(annotations.cleared() if annotations.editing in keys else annotations, {key: {} for key in keys})


def split(annotations: Annotations, key: str) -> Annotations:
    """Into its separate parts, or else at its waist. The largest part keeps the name."""
    checkNotEdited(annotations, [key])
    lesion = annotations.lesions[key]
    parts = parts_of(mask) if (mask := lesion.segment.mask) else []
    if mask and len(parts) == 1:
        parts = _partsAtWaist(mask)
    if len(parts) < 2:
        raise InputError(_("This lesion has no waist; edit it, and paint Not lesion across it where it should part."))
    lesions = {key: replace(lesion, segment=replace(lesion.segment, mask=parts[0]))}
    for name, part in zip(unusedNames(annotations), parts[1:], strict=False):
        lesions[newId()] = replace(lesion, segment=replace(lesion.segment, name=name, mask=part), tissues={})
    return _replaced(annotations, {key: lesions})


def joined(annotations: Annotations, keys: Sequence[str]) -> Annotations:
    """One lesion with the name of the first. A lesion that is alone in `keys` joins its nearest neighbour."""
    if len(keys) == 1:
        keys = [*keys, _nearestTo(annotations, keys[0])]
    checkNotEdited(annotations, keys)
    if followUp := annotations.followUp:  # one that the earlier exam knows comes first
        keys = sorted(keys, key=lambda key: followUp.statuses.get(key) != Status.PRESENT)
        statuses = {**followUp.statuses, **dict.fromkeys(keys[1:], Status.MERGED.value)}
        annotations = replace(annotations, followUp=replace(followUp, statuses=statuses))
    whole = unionOfLesions([annotations.lesions[key] for key in keys])
    return _replaced(annotations, {key: {} for key in keys} | {keys[0]: {keys[0]: whole}})


def unionOfLesions(lesions: Sequence[Lesion]) -> Lesion:
    if len(lesions) == 1:
        return lesions[0]
    tissues = {key: tissue for lesion in lesions for key, tissue in lesion.tissues.items()}
    return Lesion(_union([lesion.segment for lesion in lesions]), tissues, allSeeds(lesions))


def _nearestTo(annotations: Annotations, key: str) -> str:
    """The other lesion whose centre lies closest."""
    masks = {other: lesion.segment.mask for other, lesion in annotations.lesions.items()}
    centres = {other: centreOf(mask) for other, mask in masks.items() if mask}
    centre = centres.pop(key, None)
    if centre is None or not centres:
        raise InputError(_("There is no other lesion to merge with."))
    return min(centres, key=lambda other: float(np.linalg.norm(centres[other] - centre)))


def centreOf(mask: Volume) -> np.ndarray:
    """The LPS position of the mask's voxel that is nearest to its centre of mass."""
    voxels = np.argwhere(mask.array)
    distances = np.linalg.norm((voxels - voxels.mean(axis=0)) * mask.grid.spacing, axis=1)
    return mask.grid.world_points(voxels[distances.argmin()])


def allSeeds(lesions: Collection[Lesion]) -> dict[int, Segment]:
    """The seeds of several lesions together. Further classes are matched by name."""
    groups: dict[int | str, dict[str, Segment]] = {LESION: {}, BACKGROUND: {}}
    for lesion in lesions:
        for label, segment in lesion.seeds.items():
            groups.setdefault(label if label <= BACKGROUND else segment.name, {})[segment.digest] = segment
    return {label: _union(list(group.values())) for label, group in enumerate(groups.values(), LESION) if group}


def checkApart(annotations: Annotations) -> None:
    """A label image has one lesion for each voxel."""
    masks = [lesion.segment.mask for lesion in annotations.lesions.values() if lesion.segment.mask]
    whole = unionOf(masks)
    if whole and np.count_nonzero(whole.array) < sum(np.count_nonzero(mask.array) for mask in masks):
        raise InputError(_("Some lesions overlap; merge them, or delete one."))


def checkNotEdited(annotations: Annotations, keys: Sequence[str]) -> None:
    if annotations.editing in keys:
        raise InputError(_("This lesion is being edited; accept or clear that first."))


def unusedNames(annotations: Annotations) -> Iterator[str]:
    return freeNames(_takenNames(annotations))


def _takenNames(annotations: Annotations) -> set[str]:
    """In a follow-up, the number of a lesion that is gone is not given again."""
    earlier = len(annotations.followUp.statuses) if annotations.followUp else 0
    return {lesion.segment.name for lesion in annotations.lesions.values()} | set(islice(freeNames(()), earlier))


def _replaced(annotations: Annotations, changes: Mapping[str, Mapping[str, Lesion]]) -> Annotations:
    """Each lesion in `changes` gives way to none, one or several, which take its place in the list."""
    groups = (changes.get(key, {key: lesion}) for key, lesion in annotations.lesions.items())
    return replace(annotations, lesions={key: lesion for group in groups for key, lesion in group.items()})


def _union(segments: Sequence[Segment]) -> Segment:
    return replace(segments[0], mask=unionOf([segment.mask for segment in segments]))


def _partsAtWaist(mask: Volume) -> list[Volume]:
    """Peel the mask until it falls apart, and give each voxel to the nearest of the two largest pieces."""
    margins = [(int(size > 1),) * 2 for size in mask.grid.shape]
    inner = tuple(slice(before, before + size) for (before, _), size in zip(margins, mask.grid.shape, strict=True))
    depth = ndi.distance_transform_edt(np.pad(mask.array, margins), mask.grid.spacing)[inner]
    best, bestSize = None, 0
    for level in np.linspace(0, depth.max(), _WAIST_STEPS, endpoint=False)[1:]:
        pieces, number = ndi.label(depth > level, TOUCHING)
        sizes = np.bincount(pieces.ravel())[1:]
        if number > 1 and np.sort(sizes)[-2] > bestSize:
            best, bestSize = pieces * np.isin(pieces, np.argsort(sizes)[-2:] + 1), np.sort(sizes)[-2]
    if best is None:
        return [mask]
    nearest = ndi.distance_transform_edt(best == 0, mask.grid.spacing, return_distances=False, return_indices=True)
    owners = best[tuple(nearest)] * mask.array
    halves = [Volume(owners == owner, mask.grid).trimmed() for owner in np.unique(owners[mask.array])]
    return sorted(filter(None, halves), key=lambda half: -np.count_nonzero(half.array))
