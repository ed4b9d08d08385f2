"""What users do: clicks, lines, rings and boxes, and dabs on an outline's errors."""

import torch
from torch import Tensor

from .canvas import Canvas

_FAR = 1e4


def distance_to(mask: Tensor) -> Tensor:
    """The Euclidean distance transform of a batch of slices."""
    index = torch.arange(mask.shape[-1], device=mask.device, dtype=torch.float16)
    squared = torch.where(mask, 0.0, _FAR).half()
    for _ in range(2):
        squared = (squared[:, :, None] + (index[:, None] - index) ** 2).amin(3).mT
    return squared.float().sqrt()


class Slice:
    """One of the slices on which a mask is large, and a brush for it."""

    def __init__(self, mask: Tensor, axis: int, voxel: Tensor, fussiness: float) -> None:
        self.c = Canvas(len(mask), mask.shape[-2:], mask.device)
        self.axis, self.flat = axis, mask.ndim == 3
        self.pixel = voxel[:, -1, None, None].clip(min=0.8)
        if not self.flat:
            area = mask.movedim(axis + 1, 1).sum((2, 3)).float()
            self.index = (area * (1 + torch.rand_like(area) / fussiness)).argmax(1)
            offset = torch.arange(area.shape[1], device=mask.device) - self.index[:, None]
            shift = torch.rand_like(area[:, :1]) - 0.5
            self.slab = ((offset + shift).abs() <= voxel[:, axis, None] / 2 + 0.25) | (offset == 0)

    def of(self, volume: Tensor) -> Tensor:
        if self.flat:
            return volume
        return volume.movedim(self.axis + 1, 1)[torch.arange(len(volume), device=volume.device), self.index]

    def in_volume(self, stroke: Tensor) -> Tensor:
        return stroke if self.flat else (stroke[:, None] & self.slab[..., None, None]).movedim(1, self.axis + 1)

    def point(self, preference: Tensor) -> Tensor:
        """Where `preference` times a random factor is highest, as (axis, batch, 1, 1)."""
        best = (preference * torch.rand(preference.shape, device=preference.device)).flatten(1).argmax(1)
        side = preference.shape[-1]
        return torch.stack([best // side, best % side]).float()[..., None, None]

    def distance(self, start: Tensor, end: Tensor) -> Tensor:
        """From each pixel to the line between two points."""
        rows, columns = (index - at for index, at in zip(self.c.index, start, strict=True))
        down, across = end - start
        along = ((rows * down + columns * across) / (down**2 + across**2 + 1e-6)).clip(0, 1)
        return torch.hypot(rows - along * down, columns - along * across)


def strokes(truth: Tensor, voxel: Tensor, click: Tensor) -> tuple[Tensor, Tensor]:
    """Lesion and background seeds: on one slice, mostly an acquired one, or on three planes."""
    lesion, background = torch.zeros_like(truth), torch.zeros_like(truth)
    c = Canvas(len(truth), truth.shape[1:], truth.device)
    planes = c.uniform()
    with_background = c.chance(0.7) & ~click
    for axis in range(3 if truth.ndim == 4 else 1):
        used = (planes < 0.15) & ~click | (torch.where(planes < 0.85, 0, 1 + (planes > 0.925)) == axis)
        view = Slice(truth, axis, voxel, 1.5)
        inside, outside = _slice_strokes(view, view.of(truth), click.reshape(-1, 1, 1))
        lesion |= view.in_volume(inside) & (used | view.flat)
        background |= view.in_volume(outside) & (used | view.flat) & with_background
    return lesion, background & ~lesion


def _slice_strokes(view: Slice, truth: Tensor, click: Tensor) -> tuple[Tensor, Tensor]:
    c = view.c
    depth, away = distance_to(~truth), distance_to(truth)
    radius = (truth.sum((1, 2), keepdim=True) / torch.pi).sqrt().clip(min=1)
    brush = (radius * c.log_uniform(0.025, 0.22)).maximum(view.pixel * c.uniform(0.6, 1.4)).clip(min=0.6)

    core = depth >= (c.uniform(0.15, 0.75) * depth.amax((1, 2), keepdim=True)).clip(min=0.5)
    first = view.point(core)
    second = view.point(core * view.distance(first, first) ** c.uniform(0, 3))
    third = view.point(core * view.distance(second, second) ** c.uniform(0, 3))
    kind = c.uniform()
    dab = view.distance(first, first)
    line = view.distance(second, third)
    bent = torch.minimum(view.distance(second, first), view.distance(first, third))
    dabs = torch.minimum(dab, view.distance(second, second))
    path = torch.where(click | (kind < 0.1), dab, torch.where(kind < 0.3, dabs, torch.where(kind < 0.5, bent, line)))
    lesion = (path <= torch.where(click, view.pixel * c.log_uniform(0.6, 2.5), brush)) & truth
    slip = view.point((away > 0) & (away < 1 + radius * c.uniform(0.05, 0.35)))
    lesion |= (view.distance(second, slip) <= brush) & c.chance(0.12) & ~click

    gap = radius * c.log_uniform(0.12, 0.9) + brush
    c.place([c.uniform()] * 2, [radius] * 2)
    ring = (away - gap * (1 + c.uniform(0, 0.3) * c.field(0.7))).abs()
    ring = ring + _FAR * (c.field(0.5) < c.uniform(-1.2, 0.7))
    spots = [view.point((away > 0.5 * gap) & (away < gap * c.uniform(1, 3))) for _ in range(4)]
    around = torch.stack([view.distance(at, at) + _FAR * c.chance(0.2) for at in spots]).amin(0)
    start = view.point(away * (away > gap))
    far = view.distance(start, view.point((away > gap) & (view.distance(start, start) < 2 * radius)))
    kind = c.uniform()
    background = (torch.where(kind < 0.5, ring, torch.where(kind < 0.75, around, far)) <= brush) & (away > 0.4 * gap)

    # Earlier corrections lie close to the edge, on either side.
    at = view.point(torch.maximum(depth, away) < 1 + 0.3 * radius)
    earlier = (view.distance(at, at) <= brush * c.uniform(1, 2)) & c.chance(0.15) & ~click
    return lesion | (earlier & truth), background | (earlier & ~truth)


def roi_around(c: Canvas, truth: Tensor) -> Tensor:
    """A box that is tight, loose or far too large; one drawn flat on a slice leaves an axis open."""
    style = c.uniform()
    least = torch.where(style < 0.85, 0.08, 0)
    most = torch.where(style < 0.65, 0.65, torch.where(style < 0.85, 1.6, 0.12))
    inside, whole = torch.ones_like(truth), c.chance(0.45)
    for axis, index in enumerate(c.index):
        occupied = truth.any(tuple(other for other in c.space if other != axis + 1), keepdim=True)
        first = torch.where(occupied, index, _FAR).amin(c.space, keepdim=True) - 0.5
        last = torch.where(occupied, index, -_FAR).amax(c.space, keepdim=True) + 0.5
        before, after = (c.uniform(least, most) * (last - first) for _ in range(2))
        inside &= (index > first - before) & (index < last + after) | whole | c.chance(0.12 if axis == 0 else 0.03)
    return inside


def correction(truth: Tensor, outline: Tensor, voxel: Tensor) -> Tensor:
    """A dab or a short line in one of the outline's larger errors."""
    error = truth ^ outline
    view = Slice(error, 0, voxel, 2)
    c, wrong = view.c, view.of(error)
    depth = distance_to(~wrong)
    deepest = depth.amax((1, 2), keepdim=True)
    start = view.point(depth >= deepest * c.either(0.6, 1.0, c.uniform(0.5, 1)))
    end = torch.where(c.chance(0.75), start, view.point(depth * (view.distance(start, start) < 4 * deepest)))
    brush = (deepest * c.uniform(0.2, 0.9)).maximum(0.6 * view.pixel)
    return view.in_volume((view.distance(start, end) <= brush) & wrong)


def rough_mask(c: Canvas, truth: Tensor) -> Tensor:
    """The truth shifted, swollen or shrunken, and distorted, as a hasty or a foreign outline is."""
    size = truth.sum(c.space, keepdim=True).clip(min=1) ** (1 / len(c.shape)) / 1.7
    c.place([c.uniform()] * len(c.shape), [size] * len(c.shape))
    smooth = c.blurred(truth.float(), [size * c.uniform(0.05, 0.3)] * len(c.shape))
    for axis, shift in enumerate(c.direction(size * c.uniform(-0.2, 0.45).clip(min=0))):
        source = (c.index[axis] + shift.round()).clip(0, c.shape[axis] - 1).long()
        smooth = smooth.gather(axis + 1, source.expand_as(smooth))
    level = torch.sigmoid(c.uniform(-2.5, 1.6) + c.uniform(0, 1) * c.field(0.5))
    return smooth > level * smooth.amax(c.space, keepdim=True)
