"""Sort a series' slices by position, and find the grid that they lie on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage as ndi

from ...errors import InputError
from ...image.grid import Grid
from ..checks import check_placed, check_size
from .frames import Frame

_ROUNDING = 0.11  # mm: some scanners give positions to one decimal
_GAP = 1.75  # times the usual step


def main_stack(frames: list[Frame]) -> list[Frame]:
    """Without the localizers and screenshots that a series may hold beside its slices."""
    stacks: list[list[Frame]] = []
    frames = [frame for frame in frames if "LOCALIZER" not in frame.text("ImageType")] or frames
    for frame in frames:
        stack = next((stack for stack in stacks if _alike(stack[0], frame)), None)
        stacks.append([frame]) if stack is None else stack.append(frame)
    if any(stack[0].origin is not None and len(stack) > 1 for stack in stacks):
        stacks = [stack for stack in stacks if stack[0].origin is not None and len(stack) > 1]
    return stacks[0] if len(stacks) == 1 else frames


def by_position(frames: list[Frame], source: Path) -> list[list[Frame]]:
    """The frames at each position, in the order of the slices."""
    first = frames[0]
    if "TotalPixelMatrixRows" in first.tags[-1]:
        raise InputError(f"{source} holds the tiles of a microscope slide; save a region of it as TIFF or PNG.")
    if any(frame.origin is None for frame in frames):
        if any(frame.path != first.path for frame in frames):
            raise InputError(f"The series in {source} holds separate views, not slices; give the file of one view.")
        return [frames]
    if not all(_alike(first, frame) for frame in frames):
        raise InputError(f"The series in {source} mixes sizes or orientations; keep one stack of slices in the folder.")
    heights, places = _origins(frames) @ first.normal, list[list[Frame]]()
    order = np.argsort(heights, kind="stable")
    for index, step in zip(order, np.diff(heights[order], prepend=-np.inf), strict=True):
        if step > min(first.pixel or (1,)) / 20 or not places:
            places.append([])
        places[-1].append(frames[index])
    if len(places) == 1 and np.ptp([at for each in frames for at in each.numbers("SliceLocation")] or 0) > _ROUNDING:
        raise InputError(f"The series in {source} gives different slices one position; export the original again.")
    return places


def image_grid(slices: Sequence[Frame], source: Path) -> tuple[Grid, np.ndarray]:
    """An even grid, and each slice's index in it. Unevenly spaced slices get a grid as fine as their finest part."""
    heights = _origins(slices) @ slices[0].normal
    steps = np.diff(heights)
    if not steps.size:
        return grid_through(slices, abs(slices[0].number("SliceThickness", "SpacingBetweenSlices")) or 1, source)
    if is_multiple(heights, steps.mean()) and steps.max() < _GAP * steps.min():
        return grid_through(slices, steps.mean(), source)[0], np.arange(len(slices))
    # A gap is a long step between shorter ones. Thin slices followed by thick ones have none.
    before, after = np.minimum.accumulate(steps)[:-2], np.minimum.accumulate(steps[::-1])[::-1][2:]
    usual = np.r_[steps[1], np.maximum(before, after), steps[-2]]
    if (steps > _GAP * usual).any():
        raise InputError(f"The series in {source} has missing slices; export or copy it again.")
    return grid_through(slices, ndi.median_filter(steps, 3).min(), source)


def is_multiple(heights: np.ndarray, step: float) -> bool:
    """Whether all lie a whole number of steps from the first."""
    indices = (heights - heights[0]) / step
    return bool(np.abs(indices - np.rint(indices)).max() < min(_ROUNDING / step, 0.25))


def grid_through(slices: Sequence[Frame], step: float, source: Path) -> tuple[Grid, np.ndarray]:
    """From the first slice to the last, with about that step; and each slice's index. A tilted gantry shears it."""
    first, origins = slices[0], _origins(slices)
    heights = (origins - origins[0]) @ first.normal
    count = round(heights[-1] / step)
    across = (origins[-1] - origins[0]) / count if count else first.normal * step
    height, width = first.pixel or (1, 1)
    to_world = np.eye(4)
    row, column = np.reshape(first.orientation, (2, 3))
    to_world[:3] = np.column_stack([across, column * height, row * width, origins[0]])
    grid = Grid((count + 1, *first.shape[:2]), to_world)
    check_placed(source, grid)
    check_size(source, (count + 1) * first.shape[0] * first.shape[1])
    indices = heights / (across @ first.normal)
    if np.abs(origins - origins[0] - np.outer(indices, across)).max() > max(_ROUNDING, height / 2, width / 2):
        raise InputError(f"The slices in {source} are shifted against each other; keep one stack of them.")
    return grid, indices


def resliced(array: np.ndarray, indices: np.ndarray, count: int, nearest: bool) -> np.ndarray:
    """Interpolate slices that lie at `indices` to 0, 1, 2 and so on."""
    places = np.interp(np.arange(count), indices, np.arange(len(array)))
    if nearest:
        return np.asarray(array[np.rint(places).astype(int)])
    even = np.empty((count, *array.shape[1:]), array.dtype)
    for plane, place in zip(even, places, strict=True):
        plane[:] = (1 - place % 1) * array[int(place)] + place % 1 * array[int(np.ceil(place))]
    return even


def _origins(frames: Sequence[Frame]) -> np.ndarray:
    return np.array([np.zeros(3) if frame.origin is None else frame.origin for frame in frames])


def _alike(first: Frame, second: Frame) -> bool:
    pairs = zip((*first.orientation, *first.pixel), (*second.orientation, *second.pixel), strict=False)
    same_kind = first.shape == second.shape and (first.origin is None) == (second.origin is None)
    return same_kind and all(abs(a - b) < 1e-3 for a, b in pairs)
