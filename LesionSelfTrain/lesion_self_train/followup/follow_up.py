"""Align an earlier exam with a later one, and find what has become of each lesion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..image.alignment import Matrix, any_movement, moved
from ..image.inputs import Images, channels_of
from ..image.volume import Image, Volume
from ..measure.lesions import NamedMask, lesions_of
from ..progress import Progress, part_of, silent
from ..settings import Settings
from .changes import Change, FollowUp, Status, next_name
from .exams import Exam, on_one_scale
from .matching import joined, matched
from .new_lesions import new_lesions
from .outlines import Outliner
from .tracking import Template, best_match, carried

type Lesions = Image | Mapping[str, Image]


def follow_up(
    earlier_images: Images,
    earlier_lesions: Lesions,
    images: Images,
    lesions: Lesions | None = None,
    *,
    progress: Progress = silent,
    **settings: Any,
) -> FollowUp:
    """Carry each earlier lesion over to the later images and fit it there, and look for new ones like them.

    Args:
        earlier_images: As for `segment`.
        earlier_lesions: A mask, whose connected parts are the lesions; or a mask for each lesion, by name.
        images: The later exam, with the same channels in the same order.
        lesions: The later exam's lesions, if they have been outlined already. They are then only paired.
        progress: Told of each step; it may cancel.
        settings: Fields of `Settings`.
    """
    before, after, known = channels_of(earlier_images), channels_of(images), _named(earlier_lesions)
    chosen = Settings(**settings)
    if not known and lesions is None:
        raise InputError("The earlier mask is empty, so there is nothing to follow; give the earlier lesions.")
    progress(0, "Aligning the exams")
    movement = any_movement(before[0], after[0])
    earlier, later = on_one_scale([moved(channel, movement) for channel in before], after)
    tracks = []
    for done, (name, mask) in enumerate(known):
        progress(0.2 + 0.2 * done / len(known), "Finding the lesions again")
        tracks.append(_tracked(name, mask, movement, earlier, later))
    if lesions is None:
        outliner = Outliner(earlier, later, chosen)
        changes = _fitted(tracks, later, outliner, part_of(progress, 0.4, 0.8))
        _add_new(changes, tracks, earlier, later, outliner, part_of(progress, 0.8, 1))
    else:
        changes = _paired(tracks, _named(lesions), earlier, later)
    return FollowUp(changes, movement, _first(earlier_images), _first(images))


@dataclass(frozen=True, eq=False)
class _Track:
    """An earlier lesion, and where it should lie in the later exam."""

    name: str
    mask: Volume
    template: Template | None  # None if it does not show
    movement: Matrix | None  # from the template to its likeness; None if it has none
    placed: Volume


def _tracked(name: str, mask: Volume, alignment: Matrix, earlier: Exam, later: Exam) -> _Track:
    aligned = moved(mask, alignment)
    if not earlier.covers(aligned):
        raise InputError(f"The earlier lesion {name!r} lies outside its image; give the mask that belongs to it.")
    template = Template.of(aligned, earlier)
    match = template and best_match(template, earlier, later)
    if match and match.is_found:
        return _Track(name, mask, template, match.movement, moved(aligned, match.movement))
    # A lesion that did not show in the first place cannot be seen to have gone.
    return _Track(name, mask, template, None if template else np.eye(4), aligned)


def _named(lesions: Lesions) -> list[NamedMask]:
    return lesions_of(lesions, split=False) if isinstance(lesions, Mapping) else lesions_of({"Lesion": lesions})


def _first(images: Images) -> Volume:
    return Volume.of(images[0] if isinstance(images, Sequence) else images)


def _fitted(tracks: list[_Track], later: Exam, outliner: Outliner, progress: Progress) -> list[Change]:
    changes = []
    masks = [None if track.movement is None else carried(track.placed, np.eye(4), later.grid) for track in tracks]
    for index, track in enumerate(tracks):
        progress(index / len(tracks), "Fitting the outlines")
        if not later.covers(track.placed):
            masks[index], absent = None, Status.NOT_COVERED
        elif track.template and track.movement is not None:
            others = [mask for mask in masks if mask and mask is not masks[index]]
            masks[index], absent = outliner.followed(track.template, track.movement, others), Status.MERGED
        else:
            absent = Status.GONE
        changes.append(Change(track.name, Status.PRESENT if masks[index] else absent, track.mask, masks[index]))
    return changes


def _add_new(
    changes: list[Change], tracks: list[_Track], earlier: Exam, later: Exam, outliner: Outliner, progress: Progress
) -> None:
    progress(0, "Looking for new lesions")
    like = max((track.template for track in tracks if track.template), key=lambda each: each.radius, default=None)
    taken = [change.later for change in changes if change.later]
    for rough in new_lesions(like, earlier, later, list(taken)) if like else ():
        progress(0.5, "Looking for new lesions")
        if mask := outliner.found(rough, taken):
            taken.append(mask)
            changes.append(Change(next_name(changes), Status.NEW, None, mask))


def _paired(tracks: list[_Track], outlined: list[NamedMask], earlier: Exam, later: Exam) -> list[Change]:
    placed = [carried(track.placed, np.eye(4), later.grid) for track in tracks]
    partners, met = matched(placed, [mask for _, mask in outlined])
    changes = []
    for index, track in enumerate(tracks):
        own = [found for (_, found), partner in zip(outlined, partners, strict=True) if partner == index]
        absent = Status.MERGED if met[index] else Status.GONE if later.covers(track.placed) else Status.NOT_COVERED
        found = joined(own, later.grid) if own else None
        changes.append(Change(track.name, Status.PRESENT if own else absent, track.mask, found))
    for (_, mask), partner in zip(outlined, partners, strict=True):
        if partner is None:
            status = Status.NEW if earlier.covers(mask) else Status.NOT_COVERED
            changes.append(Change(next_name(changes), status, None, mask))
    return changes
