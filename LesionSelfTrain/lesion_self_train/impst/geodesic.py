"""Distances that count the edges crossed on the way."""

from collections.abc import Sequence

import numpy as np

from ..image.volume import Floats

_SWEEPS = 2  # a path may turn this many times round the axes; compact lesions need no more


def geodesic_distances(starts: Floats, landscape: Floats, step_costs: Sequence[Floats | float]) -> Floats:
    """The cheapest way to each voxel, for each stack of starting costs in `starts` (infinite: no start here).

    A step along an axis costs the change in `landscape` plus that axis's entry of `step_costs`. Along one
    line the answer is a running minimum, so sweeping the axes in turn is many times quicker than Dijkstra's search.
    """
    tolls = {axis: _tolls(landscape, cost, axis) for axis, cost in enumerate(step_costs) if landscape.shape[axis] > 1}
    distances = starts
    for _ in range(_SWEEPS):
        for axis, toll in tolls.items():
            lines = np.ascontiguousarray(np.moveaxis(distances, axis + 1, 0))
            forward = _running_minimum(lines - toll) + toll
            backward = _running_minimum((lines + toll)[::-1])[::-1] - toll
            distances = np.moveaxis(np.minimum(forward, backward), 0, axis + 1)
    return np.maximum(distances, 0, order="C")


def _tolls(landscape: Floats, cost: Floats | float, axis: int) -> Floats:
    """The cost from the start of each line, indexed (place on the line, 1, the other axes)."""
    lines = np.ascontiguousarray(np.moveaxis(landscape, axis, 0))
    steps = np.abs(np.diff(lines, axis=0, prepend=lines[:1]))
    steps += np.moveaxis(np.broadcast_to(cost, landscape.shape), axis, 0)
    return steps.cumsum(axis=0)[:, np.newaxis]


def _running_minimum(values: Floats) -> Floats:
    """Along the first axis, in place. Doubling the reach over whole planes is thrice as quick as `accumulate`."""
    reach = 1
    while reach < len(values):
        np.minimum(values[reach:], values[:-reach], out=values[reach:])
        reach *= 2
    return values
