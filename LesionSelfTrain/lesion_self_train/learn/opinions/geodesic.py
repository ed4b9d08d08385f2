"""Distances that count the edges crossed on the way."""

from collections.abc import Sequence

import numpy as np

from ...volume import Floats

_SWEEPS = 2  # a path may turn this many times round the axes; compact lesions need no more


def geodesic_distances(starts: Floats, landscape: Floats, step_costs: Sequence[Floats | float]) -> Floats:
    """The cheapest way to each voxel, for each stack of starting costs in `starts` (infinite: no start here).

    A step along an axis costs the change in `landscape` plus that axis's entry of `step_costs`. Along one
    line the answer is a running minimum, so sweeping the axes in turn is many times quicker than Dijkstra's search.
    """
    tolls = {
        axis + 1: np.cumsum(np.abs(np.diff(landscape, axis=axis, prepend=landscape.take([0], axis))) + cost, axis)
        for axis, cost in enumerate(step_costs)
        if landscape.shape[axis] > 1
    }
    distances = starts
    for _ in range(_SWEEPS):
        for axis, toll in tolls.items():
            forward = np.minimum.accumulate(distances - toll, axis) + toll
            backward = np.flip(np.minimum.accumulate(np.flip(distances + toll, axis), axis), axis) - toll
            distances = np.minimum(forward, backward)
    return np.maximum(distances, 0)
