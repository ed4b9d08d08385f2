"""Align an earlier exam with a later one, and find what has become of each lesion."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..image.alignment import Matrix, any_movement, moved
from ..image.inputs import Images, channels_of
from ..image.volume import Image, Volume
from ..measure.lesions import NamedMask, lesions_of
from ..progress import Progress, part_of, silent
from ..settings import Settings
from .changes import Change, FollowUp, Status, unused_name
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
    outliner = Outliner(earlier_images, images, Settings(**settings))
    if not known and lesions is None:
        raise InputError("The earlier mask is empty, so there is nothing to follow; give the earlier lesions.")
    progress(0, "Aligning the exams")
    movement = any_movement(before[0], after[0])
    earlier, later = on_one_scale([moved(channel, movement) for channel in before], after)
    templates, places = [], []
    for done, (name, mask) in enumerate(known):
        progress(0.2 + 0.3 * done / len(known), "Finding the lesions again")
        if not earlier.covers(moved(mask, movement)):
            raise InputError(f"The earlier lesion {name!r} lies outside its image; give the mask that belongs to it.")
        template = Template.of(moved(mask, movement), earlier)
        match = template and best_match(template, earlier, later)
        templates.append(template)
        # A lesion that did not show in the first place cannot be seen to have gone.
        places.append(movement if template is None else match.movement @ movement if match and match.is_found else None)
    if lesions is None:
        changes = _fitted(known, places, movement, later, outliner, part_of(progress, 0.5, 0.8))
        _add_new(changes, templates, earlier, later, outliner, part_of(progress, 0.8, 1))
    else:
        changes = _paired(known, places, movement, _named(lesions), earlier, later)
    return FollowUp(changes, movement, _first(earlier_images), _first(images))


def _named(lesions: Lesions) -> list[NamedMask]:
    return lesions_of(lesions, split=False) if isinstance(lesions, Mapping) else lesions_of({"Lesion": lesions})


def _first(images: Images) -> Volume:
    return Volume.of(images[0] if isinstance(images, Sequence) else images)


def _fitted(
    known: list[NamedMask],
    places: list[Matrix | None],
    movement: Matrix,
    later: Exam,
    outliner: Outliner,
    progress: Progress,
) -> list[Change]:
    changes = []
    rough = [
        None if place is None else carried(mask, place, later.grid)
        for (_, mask), place in zip(known, places, strict=True)
    ]
    for index, ((name, mask), place) in enumerate(zip(known, places, strict=True)):
        progress(index / len(known), "Fitting the outlines")
        if not later.covers(moved(mask, movement if place is None else place)):
            changes.append(Change(name, Status.NOT_COVERED, mask, None))
            continue
        others = [other for other in rough if other and other is not rough[index]]
        rough[index] = None if place is None else outliner.followed(mask, place, others)
        changes.append(Change(name, Status.PRESENT if rough[index] else Status.GONE, mask, rough[index]))
    return changes


def _add_new(
    changes: list[Change],
    templates: list[Template | None],
    earlier: Exam,
    later: Exam,
    outliner: Outliner,
    progress: Progress,
) -> None:
    progress(0, "Looking for new lesions")
    like = max(filter(None, templates), key=lambda template: template.radius, default=None)
    taken = [change.later for change in changes if change.later]
    for rough in new_lesions(like, earlier, later, list(taken)) if like else ():
        progress(0.5, "Looking for new lesions")
        if mask := outliner.found(rough, taken):
            taken.append(mask)
            changes.append(Change(unused_name([change.name for change in changes]), Status.NEW, None, mask))


def _paired(
    known: list[NamedMask],
    places: list[Matrix | None],
    movement: Matrix,
    outlined: list[NamedMask],
    earlier: Exam,
    later: Exam,
) -> list[Change]:
    placed = [moved(mask, movement if place is None else place) for (_, mask), place in zip(known, places, strict=True)]
    partners, met = matched([carried(mask, np.eye(4), later.grid) for mask in placed], [mask for _, mask in outlined])
    changes = []
    for index, (name, mask) in enumerate(known):
        own = [found for (_, found), partner in zip(outlined, partners, strict=True) if partner == index]
        absent = Status.MERGED if met[index] else Status.GONE if later.covers(placed[index]) else Status.NOT_COVERED
        changes.append(Change(name, Status.PRESENT if own else absent, mask, joined(own, later.grid) if own else None))
    for (_, mask), partner in zip(outlined, partners, strict=True):
        if partner is None:
            status = Status.NEW if earlier.covers(mask) else Status.NOT_COVERED
            changes.append(Change(unused_name([change.name for change in changes]), status, None, mask))
    return changes
