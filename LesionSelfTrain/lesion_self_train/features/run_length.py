"""The 11 features of a window's grey-level run-length matrix, as IBSI defines them."""

import numpy as np

from ..grid import Shape
from ..volume import Floats
from .windows import Counts, Windows, add_to


def run_length(windows: Windows) -> dict[str, Floats]:
    """Features of r(i, j), the runs of level i and length j over all directions. Runs stop at the window's edge."""
    runs = _runs(windows)
    longest, levels, count = runs.shape
    i = np.arange(1, levels + 1, dtype=np.float32) ** 2
    j = np.arange(1, longest + 1, dtype=np.float32)[:, np.newaxis] ** 2
    weights = {
        "short_run_emphasis": 1 / j,
        "long_run_emphasis": j,
        "low_gray_level_run_emphasis": 1 / i,
        "high_gray_level_run_emphasis": i,
        "short_run_low_gray_level_emphasis": 1 / (i * j),
        "short_run_high_gray_level_emphasis": i / j,
        "long_run_low_gray_level_emphasis": j / i,
        "long_run_high_gray_level_emphasis": i * j,
    }
    matrix = np.stack([np.broadcast_to(weight, (longest, levels)).ravel() for weight in weights.values()])
    by_level, by_length = (runs.sum(axis=axis, dtype=runs.dtype).astype(np.float32) for axis in (0, 1))
    total = np.maximum(1, by_length.sum(axis=0))
    voxels = np.maximum(1, windows.histogram.sum(axis=0, dtype=runs.dtype)).astype(np.float32)
    return {
        **dict(zip(weights, matrix @ runs.reshape(-1, count).astype(np.float32) / total, strict=True)),
        "gray_level_nonuniformity": np.einsum("in,in->n", by_level, by_level) / total,
        "run_length_nonuniformity": np.einsum("jn,jn->n", by_length, by_length) / total,
        "run_percentage": total / (voxels * len(windows.directions)),
    }


def _runs(windows: Windows) -> Counts:
    """Counts indexed (length - 1, level, voxel).

    A run of n voxels holds n - j + 1 stretches of j equal voxels. Stretches are plain window sums, and the second
    difference of their counts over j gives the runs.
    """
    longest, directions = max(windows.extent), len(windows.directions)
    dtype = np.min_scalar_type(directions * int(np.prod(windows.extent)))
    stretches = np.zeros((longest + 2, *windows.histogram.shape), dtype)
    stretches[0] = windows.histogram.astype(dtype) * directions
    uniform = dict.fromkeys(windows.directions, windows.at_level)
    for length in range(2, longest + 1):
        planes: dict[Shape, Counts] = {}
        spans = [tuple(count * (length - 1) for count in step) for step in windows.directions]
        for step, span in zip(windows.directions, spans, strict=True):
            uniform[step] = np.bitwise_and(*windows.ends(uniform[step], step))
            add_to(planes, windows.room_for(span), uniform[step])
        stretches[length - 1] = windows.total(planes, spans)
    at_least = stretches[:-1] - stretches[1:]
    return np.asarray(at_least[:-1] - at_least[1:])
