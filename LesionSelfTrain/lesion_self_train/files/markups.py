"""Read a box that Slicer saved as .mrk.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..image.grid import Grid
from ..image.resample import labels_on
from ..image.volume import Volume
from .checks import LONGEST, SHORTEST, check_exists

_TO_LPS = {"LPS": (1, 1, 1), "RAS": (-1, -1, 1)}
_MOST_BYTES = 2**24


def read_box(path: Path, like: sitk.Image | None = None) -> sitk.Image:
    """The box as a mask of one large voxel, which is exact at any rotation and on any image.

    One that was drawn flat on a slice becomes a voxel of `like` deep. One that is inside out marks the rest of `like`.
    """
    box = _only_box(path)
    system = str(box.get("coordinatesystem", "LPS")).strip().upper()
    if system not in _TO_LPS:
        raise InputError(f"The coordinateSystem in {path} is {system!r}; it must be LPS or RAS.")
    size, centre = _numbers(box, "size", 3, path), _numbers(box, "center", 3, path)
    axes = _numbers(box, "orientation", 9, path).reshape(3, 3) if "orientation" in box else np.eye(3)
    to_lps = np.diag(_TO_LPS[system])
    if like is not None and size.min() >= 0 and np.median(size) > 0:
        voxel_edges = axes.T @ to_lps @ Volume.of(like).grid.to_world[:3, :3]
        size = np.maximum(size, np.abs(voxel_edges).max(axis=1))
    if size.min() < SHORTEST or not np.allclose(axes.T @ axes, np.eye(3), atol=0.02):
        raise InputError(f"The box in {path} has no volume or no valid orientation; place it again in Slicer.")
    to_world = np.eye(4)
    to_world[:3] = to_lps @ np.column_stack([(axes * size)[:, ::-1], centre])
    inside = Volume(np.ones((1, 1, 1), np.uint8), Grid((1, 1, 1), to_world))
    if str(box.get("insideout")).strip().lower() not in ("true", "1"):
        return inside.to_image()
    if like is None:
        raise InputError(f"The box in {path} is inside out, so it marks all else; switch that off in Slicer.")
    grid = Volume.of(like).grid
    return Volume(1 - labels_on(grid, inside), grid).to_image(like.GetDimension())


def _only_box(path: Path) -> dict[str, Any]:
    check_exists(path)
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is over the limit of {_MOST_BYTES:,} bytes; save the box alone in Slicer.")
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=lambda pairs: {k.lower(): v for k, v in pairs})
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}); save the box again in Slicer.") from None
    markups = document.get("markups") if isinstance(document, dict) else None
    boxes = [markup for markup in (markups if isinstance(markups, list) else []) if _is_box(markup)]
    if len(boxes) != 1:
        raise InputError(f"{path} holds {len(boxes)} markups of type ROI; save exactly one box in it.")
    return dict(boxes[0])


def _is_box(markup: object) -> bool:
    return isinstance(markup, dict) and str(markup.get("type")).strip().upper() == "ROI"


def _numbers(box: dict[str, Any], key: str, count: int, path: Path) -> np.ndarray:
    problem = InputError(f"The box's {key} in {path} is not {count} numbers; save the box again in Slicer.")
    try:
        numbers = np.array(box.get(key), np.float64)
    except (TypeError, ValueError, OverflowError):
        raise problem from None
    if numbers.shape != (count,) or not (np.abs(numbers) < LONGEST).all():
        raise problem
    return numbers
