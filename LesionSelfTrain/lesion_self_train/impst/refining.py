"""Fit a rough mask to the image."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..crop.components import touching
from ..crop.cropper import Cropper
from ..crop.prompt import Prompt, mask_on
from ..estimate import Estimate, Estimator
from ..image.grid import Box
from ..image.parts import sparse_parts
from ..image.volume import Volume
from ..progress import Progress
from .zoom import framed, zoomed

_GROWN = 1.4  # a mask that grows by more had too tight a crop


def refined_parts(
    cropper: Cropper, prompt: Prompt, estimator: Estimator, progress: Progress
) -> Iterator[tuple[Box, Estimate]]:
    """An estimate for each part of `prompt.previous`."""
    assert prompt.previous is not None
    for part in sparse_parts(prompt.previous):
        box, found = _refined(cropper, replace(prompt, previous=part), estimator, progress)
        grown = Volume(found.probability > 0.5, cropper.grid.cropped(box)).trimmed()
        if grown and np.count_nonzero(grown.array) > _GROWN * np.count_nonzero(part.array):
            box, found = _refined(cropper, replace(prompt, previous=grown), estimator, progress)
        yield box, found


def _refined(cropper: Cropper, prompt: Prompt, estimator: Estimator, progress: Progress) -> tuple[Box, Estimate]:
    part = prompt.previous
    assert part is not None
    box = zoomed(cropper, prompt, framed(cropper.grid.box_around(part.grid), cropper.grid), part, progress)
    crop = cropper.crop(box)
    found = estimator(crop.for_marked(), prompt.on(crop.grid), progress)
    lesion = found.probability > 0.5
    others = lesion & ~touching(lesion, mask_on(crop.grid, part))
    return box, replace(found, probability=found.probability * ~others)
