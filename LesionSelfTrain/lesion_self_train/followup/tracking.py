"""Find one lesion again in the other exam, by matching its picture at many places and sizes.

The measure is the normalised cross-correlation over the lesion and a margin around it. A rigid alignment leaves soft
tissue up to a centimetre or two off, so the place comes first from the anatomy around the lesion.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi
from scipy.optimize import minimize
from skimage.feature import match_template

from ..image.alignment import Matrix, moved
from ..image.grid import Grid, box_shape, dimensions, widened
from ..image.resample import as_shares, labels_on, values_on
from ..image.volume import Floats, Mask, Volume
from .exams import Doubles, Exam, values_at

_MARGIN = 0.4  # of the lesion's radius, and at least two voxels
_CONTEXT = 12  # voxels of anatomy, on each side of the lesion
_REACH = 15  # mm that a lesion may lie from where the rigid alignment puts it; in pixels on a picture
_COARSE_VOXELS = 64  # across the region that is searched
_POINTS = 3000
_SCALES = np.geomspace(0.4, 2, 15)
_SEARCHES = 3
_LEAST_CONTRAST = 0.4  # of the lesion's earlier contrast
_LEAST_CORRELATION = 0.4


@dataclass(frozen=True, eq=False)
class Template:
    """How a lesion looks: its place and radius, and samples in it and around it."""

    mask: Volume
    centre: Doubles
    radius: float
    weights: Doubles  # of the channels, so that the lesion lies 1 above its margin
    offsets: Doubles  # of the samples from the centre
    inside: Mask  # which of them are lesion
    values: Doubles

    @classmethod
    def of(cls, mask: Volume, exam: Exam) -> Template | None:
        """None if the lesion does not show: it lies outside the images, or does not differ from its margin."""
        box, spacing = exam.grid.box_around(mask.grid), exam.grid.spacing
        if 0 in box_shape(box):
            return None
        size, rank = np.count_nonzero(mask.array) * mask.grid.voxel_volume, dimensions(exam.grid.shape)
        thickness = spacing[np.equal(exam.grid.shape, 1)].prod()
        radius = float((size / thickness / (np.pi * (4 / 3 if rank == 3 else 1))) ** (1 / rank))
        margin = max(_MARGIN * radius, 2 * _pixel(exam.grid))
        grid = exam.grid.cropped(widened(box, np.ceil(margin / spacing), exam.grid))
        lesion, values = labels_on(grid, mask) != 0, exam.values_on(grid)
        near = (ndi.distance_transform_edt(~lesion, spacing) <= margin) & np.isfinite(values).all(axis=-1)
        indices = np.argwhere(near)
        indices = np.random.default_rng(0).permutation(indices)[:_POINTS]
        inside, values = lesion[*indices.T], values[*indices.T]
        if inside.all() or not inside.any():
            return None
        contrast = values[inside].mean(axis=0) - values[~inside].mean(axis=0)
        if not contrast.any():
            return None
        weights, centre = contrast / (contrast @ contrast), grid.world_points(np.argwhere(lesion).mean(axis=0))
        return cls(mask, centre, radius, weights, grid.world_points(indices) - centre, inside, values @ weights)

    @property
    def level(self) -> float:
        return float(self.values[self.inside].mean())


@dataclass(frozen=True, eq=False)
class Match:
    """`movement` shifts and scales the lesion onto its likeness. `contrast` is that one's, as a share of its own."""

    movement: Matrix
    correlation: float
    contrast: float

    @property
    def is_found(self) -> bool:
        return self.contrast > _LEAST_CONTRAST and self.correlation > _LEAST_CORRELATION


def best_match(template: Template, source: Exam, target: Exam) -> Match | None:
    """None if the place lies outside the target's images."""
    if not np.isfinite(values_at(template.centre[np.newaxis], target.channels[0], order=0)).all():
        return None
    start = template.centre + _shift_of_anatomy(template, source, target)
    reach = _SCALES[-1] * np.linalg.norm(template.offsets, axis=1).max() + template.radius
    image = target.weighted_on(_around(start, reach, target.grid), template.weights)
    axes = (target.grid.to_world[:3, :3] / target.grid.spacing)[:, np.greater(target.grid.shape, 1)]
    leeway = template.radius / 2 + _pixel(target.grid)

    def sampled(place: Doubles) -> Doubles:
        """`place` is the logarithm of the scale, and a shift in units of the leeway."""
        return values_at(start + leeway * axes @ place[1:] + np.exp(place[0]) * template.offsets, image)

    def cost(place: Doubles) -> float:
        return -_correlation(template.values, sampled(place))

    rank = axes.shape[1]
    shifts = np.vstack([np.zeros(rank), 0.5 * np.eye(rank), -0.5 * np.eye(rank)])
    bounds = [np.log(_SCALES[[0, -1]]), *[(-1, 1)] * rank]

    def descended(first: Doubles, step: float, tolerance: float) -> Doubles:
        simplex = first - step * np.vstack([np.zeros(rank + 1), np.diag(np.copysign([0.08, *[0.25] * rank], first))])
        options = {"initial_simplex": simplex, "xatol": tolerance, "fatol": tolerance / 20}
        return np.asarray(minimize(cost, first, method="Nelder-Mead", bounds=bounds, options=options).x)

    # A lesion that has shrunk a lot can look like a larger one at first, so each range of sizes gets a search.
    starts = [
        min((np.array([np.log(scale), *shift]) for scale in scales for shift in shifts), key=cost)
        for scales in np.array_split(_SCALES, _SEARCHES)
    ]
    place = descended(min((descended(first, 1, 0.1) for first in starts), key=cost), 0.5, 2e-3)
    movement = np.eye(4)
    movement[:3, :3] += (np.exp(place[0]) - 1) * axes @ np.linalg.pinv(axes)
    movement[:3, 3] = start + leeway * axes @ place[1:] - movement[:3, :3] @ template.centre
    values = sampled(place)
    inside, outside = (values[part & np.isfinite(values)] for part in (template.inside, ~template.inside))
    return Match(movement, -cost(place), float(inside.mean() - outside.mean()) if inside.size and outside.size else 0)


def carried(mask: Volume, movement: Matrix, grid: Grid) -> Volume | None:
    """The moved mask on a part of `grid`. It keeps its volume, which nearest neighbours miss by several percent."""
    shares = as_shares(moved(mask, movement))
    part = grid.cropped(grid.box_around(shares.grid))
    if 0 in part.shape:
        return None
    values = values_on(part, shares, outside=0)
    return Volume(greatest(values, max(1, round(values.sum(dtype=np.float64)))), part).trimmed()


def greatest(values: Floats, count: int) -> Mask:
    """Ties go to the deeper voxel."""
    ranks = values + 1e-3 * ndi.uniform_filter(values, mode="constant")
    chosen = np.zeros(values.size, bool)
    chosen[np.argsort(-ranks, axis=None)[: max(0, count)]] = True
    return chosen.reshape(values.shape)


def _shift_of_anatomy(template: Template, source: Exam, target: Exam) -> Doubles:
    """Where the lesion's surroundings fit best. Of equally good places, as along a vessel, the nearest is taken."""
    grid, half = target.grid, template.radius * 2 + _CONTEXT * _pixel(target.grid)
    steps = np.maximum(grid.spacing, 2 * (half + _REACH) / _COARSE_VOXELS)
    inner, slack = (np.ceil(length / steps).astype(int) * np.greater(grid.shape, 1) for length in (half, _REACH))
    to_world = grid.to_world @ np.diag([*np.where(np.greater(grid.shape, 1), steps / grid.spacing, 1), 1])
    to_world[:3, 3] = template.centre - to_world[:3, :3] @ (inner + slack)
    region = Grid(tuple((2 * (inner + slack) + 1).tolist()), to_world)
    patch = region.cropped(tuple(slice(gap, size - gap) for gap, size in zip(slack, region.shape, strict=True)))
    images = [exam.weighted_on(part, template.weights).array for exam, part in ((target, region), (source, patch))]
    scores = match_template(*(np.nan_to_num(image - np.nanmean(image)) for image in images))
    shifts = (np.moveaxis(np.indices(scores.shape), 0, -1) - slack) @ to_world[:3, :3].T
    scores = scores - 0.1 * np.square(shifts / _REACH).sum(axis=-1)
    return np.asarray(shifts[np.unravel_index(scores.argmax(), scores.shape)])


def _around(centre: Doubles, reach: float, grid: Grid) -> Grid:
    to_world = np.diag([2 * reach] * 3 + [1.0])
    to_world[:3, 3] = centre
    return grid.cropped(grid.box_around(Grid((1, 1, 1), to_world)))


def _pixel(grid: Grid) -> float:
    return float(grid.spacing[np.greater(grid.shape, 1)].min())


def _correlation(first: Doubles, second: Doubles) -> float:
    """Samples outside the image count as its mean there, which lowers the score of a place that runs off it."""
    known = np.isfinite(second)
    if not known.any():
        return -1.0
    first, second = first - first.mean(), np.where(known, second - second[known].mean(), 0)
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) + 1e-12))
