"""Refuse texture maps that cannot fit in memory, before the work starts."""

import os
from contextlib import suppress
from math import inf, prod
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..image.grid import Shape
from ..image.volume import Floats

_USABLE = 0.75  # of the memory; the images and the system need the rest
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def empty_maps(count: int, shape: Shape) -> Floats:
    """Windows refuses too large an array at once. Linux and macOS grant it, and kill the program as it fills."""
    needed = 4 * count * prod(shape)
    with suppress(MemoryError):
        if needed <= _USABLE * memory_bytes():
            return np.empty((count, *shape), np.float32)
    raise InputError(
        f"{count} texture maps of {prod(shape):,} voxels need {needed / 1e9:.1f} GB, more than this computer can give; "
        "crop the image, or name fewer features."
    )


def memory_bytes() -> float:
    sizes = [inf]
    with suppress(AttributeError, ValueError):
        sizes.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(limit).read_text()))
    return min(sizes)
