"""Correct an outline stroke by stroke."""

from dataclasses import replace

import numpy as np
from scipy import ndimage as ndi
from scipy.special import expit

from ..crop.components import touching
from ..crop.crop import Crop
from ..crop.cropper import Cropper
from ..crop.prompt import Prompt, mask_on
from ..estimate import Estimate, Estimator
from ..image.grid import Box, Grid, contains, overlap, union, widened, within
from ..image.parts import sparse_parts
from ..image.scales import coarse_shape, resized
from ..image.volume import Floats, Mask, Volume
from ..progress import Progress
from . import constants
from .contrast import Contrast, within_reach
from .zoom import box_for, framed, zoomed

_NEAR = -0.5  # the logit that overturns an outline right at a stroke
_DISTANCE_VOXELS = 8000
_REACH = 16  # pixels
_CORE = 0.6  # of a finding's greatest depth


def corrected(
    cropper: Cropper, prompt: Prompt, estimator: Estimator, progress: Progress
) -> tuple[Volume, list[tuple[Box, Estimate]]]:
    """`prompt.previous` once each stroke that contradicts it has been obeyed, and the estimates behind the changes.

    A lesion stroke adds the connected part that the method now finds around it. A background stroke removes one.
    """
    assert prompt.previous is not None
    grid, outline, parts, many = cropper.grid, prompt.previous, [], cropper.settings.scope == "all"
    for stroke, adds in _contradictions(prompt):
        if (mask_on(stroke.grid, outline)[stroke.array] == adds).all():
            continue  # an earlier stroke's change has covered this one
        lesion = _lesion_at(stroke, outline, grid)
        if lesion and not adds and many and _is_false_finding(lesion, stroke, prompt):
            outline = _changed(outline, lesion, False, grid)
            continue
        own = replace(prompt, previous=lesion)
        box = _box_for_correction(cropper, own, stroke, progress)
        crop = cropper.crop(box)
        seeds = own.on(crop.grid)
        found = estimator(crop.for_marked(), seeds, progress)
        before, at = mask_on(crop.grid, outline), mask_on(crop.grid, stroke)
        needed = _needed_probability(at, lesion, crop.grid)
        if adds:
            free = (found.probability > needed) & crop.inside & ~(before | seeds.excluded)
            change = touching(free & ~seeds.background & (not many or _like(crop, at)) | at, at)
        else:
            free = (found.probability < 1 - needed) & before & ~seeds.lesion
            change = touching(free | at, at)
            if lesion and contains(box, grid.box_around(lesion.grid)):
                change |= _cut_off(mask_on(crop.grid, lesion) & ~change, seeds.lesion)
        outline = _changed(_changed(outline, Volume(change, crop.grid), adds, grid), stroke, adds, grid)
        parts.append((box, found))
    return outline, parts


def _box_for_correction(cropper: Cropper, prompt: Prompt, stroke: Volume, progress: Progress) -> Box:
    """The crop of the lesion in `prompt.previous`. Of a confluent one among many, only what lies near the stroke."""
    grid, lesion = cropper.grid, prompt.previous
    if lesion is None:
        return box_for(cropper, prompt, stroke, progress)
    both = _changed(lesion, stroke, True, grid)
    box, near = (
        grid.box_around(both.grid),
        widened(grid.box_around(stroke.grid), _REACH / grid.pixel_steps(grid.shape), grid),
    )
    if cropper.settings.scope == "all" and not contains(near, box):
        return near
    return zoomed(cropper, prompt, framed(box, grid), both, progress)


def _needed_probability(stroke: Mask, lesion: Volume | None, grid: Grid) -> Floats | float:
    """How sure the method must be to overturn the outline: the further from the stroke, the surer."""
    if lesion is None:
        return 0.5
    shape, width = coarse_shape(grid, _DISTANCE_VOXELS), (lesion.grid.shape * lesion.grid.spacing)[1:].max()
    distance = ndi.distance_transform_edt(resized(stroke, shape) == 0, grid.spacing * grid.shape / shape)
    return resized(expit(_NEAR + constants.CHANGE_SLOPE * distance / width), grid.shape)


def _like(crop: Crop, stroke: Mask) -> Mask:
    """What is nearer to the stroke's intensity than to that of its surroundings."""
    host = within_reach(stroke, _REACH) & ~stroke
    return Contrast.between(crop.values_in(stroke), crop.values_in(host))(crop.channels) > 0.5 if host.any() else stroke


def _contradictions(prompt: Prompt) -> list[tuple[Volume, bool]]:
    """Background seeds inside the outline, then lesion seeds outside it."""
    removed, added = [], []
    for block in prompt.labels:
        seeds, inside = replace(prompt, previous=None).on(block.grid), mask_on(block.grid, prompt.previous)
        removed.append(Volume(seeds.background & inside, block.grid))
        added.append(Volume(seeds.lesion & ~inside, block.grid))
    return [(stroke, adds) for wrong, adds in ((removed, False), (added, True)) for stroke in sparse_parts(*wrong)]


def _lesion_at(stroke: Volume, outline: Volume, grid: Grid) -> Volume | None:
    """The part of the outline that the stroke belongs to: the largest whose crop reaches the stroke."""
    box = grid.box_around(stroke.grid)
    near = [part for part in sparse_parts(outline) if overlap(framed(grid.box_around(part.grid), grid), box)]
    touched = [part for part in near if (mask_on(stroke.grid, part) & stroke.array).any()]
    return next(iter(touched or near), None)


def _is_false_finding(finding: Volume, stroke: Volume, prompt: Prompt) -> bool:
    """A background stroke on the core of an unmarked finding means all of it; elsewhere it means a spur."""
    if prompt.on(finding.grid).lesion[finding.array].any():
        return False
    in_plane = finding.grid.spacing * (1e3, 1, 1)  # as the user sees it, slice by slice
    depth = ndi.distance_transform_edt(np.pad(finding.array, 1), in_plane)[1:-1, 1:-1, 1:-1]
    return bool(depth[mask_on(finding.grid, stroke)].max(initial=0) >= _CORE * depth.max())


def _cut_off(rest: Mask, lesion_seeds: Mask) -> Mask:
    """What a removal has left apart from the lesion."""
    return rest & ~(touching(rest, lesion_seeds & rest) | touching(rest, np.zeros_like(rest)))


def _changed(outline: Volume, change: Volume, value: bool, grid: Grid) -> Volume:
    changed = grid.box_around(change.grid)
    box = union([grid.box_around(outline.grid), changed])
    array = mask_on(grid.cropped(box), outline)
    array[within(changed, box)][change.array] = value
    return Volume(array, grid.cropped(box))
