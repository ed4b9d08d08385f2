"""Check what the caller gave, and bring it into the engine's types."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from .volume import Image, Volume

type Images = Image | Sequence[Image]


def channels_of(images: Images) -> list[Volume]:
    """One scalar volume for each image, or for each of its components."""
    channels: list[Volume] = []
    for volume in map(Volume.of, images if isinstance(images, Sequence) else [images]):
        if np.iscomplexobj(volume.array):
            raise InputError("The image holds complex numbers; give its magnitude.")
        components = np.moveaxis(volume.array, 3, 0) if volume.array.ndim == 4 else volume.array[np.newaxis]
        channels.extend(Volume(component, volume.grid, volume.owner) for component in components)
    if not channels:
        raise InputError("No image was given; give at least one.")
    return channels


def seeds_of(seeds: Image | None) -> Volume | None:
    """The painted part of a label image, if anything is painted."""
    painted = _marked_part(seeds, "strokes")
    if painted is None:
        return None
    with np.errstate(invalid="ignore"):
        labels = painted.array.astype(np.uint8)
    if not np.array_equal(labels, painted.array):
        raise InputError("The strokes are not a label image; mark the lesion with 1 and the background with 2.")
    return Volume(labels, painted.grid)


def seed_blocks(seeds: Image | None) -> list[Volume]:
    """As `seeds_of`, but strokes far apart get a volume each."""
    blocks = [] if seeds is None else _labels(seeds, "strokes").blocks()
    return list(filter(None, map(seeds_of, blocks)))


def mask_of(mask: Image | None, name: str) -> Volume | None:
    """The non-zero part of a mask, if it has one."""
    marked = _marked_part(mask, name)
    return None if marked is None else Volume(marked.array != 0, marked.grid)


def _marked_part(image: Image | None, name: str) -> Volume | None:
    return None if image is None else _labels(image, name).trimmed()


def _labels(image: Image, name: str) -> Volume:
    volume = Volume.of(image)
    if volume.array.ndim == 4:
        raise InputError(f"The image of the {name} has several components; give one label for each voxel.")
    return volume
