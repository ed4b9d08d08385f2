"""Put the estimates of several crops and classes together as one result."""

from dataclasses import dataclass, replace

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

from .crop.cropper import Cropper
from .crop.prompt import Prompt, mask_on
from .estimate import Estimate
from .image.grid import Box, bounding_box, contains, merged, union, widened, within
from .image.volume import Floats, Mask, Volume
from .result import Block, ClassProbability, Result

_SOFT_EDGE = 3  # voxels
_UNDECIDED = 0.01


@dataclass(frozen=True, eq=False)
class ClassEstimates:
    """What was found of one class, crop by crop. After a correction `outline` is settled, whatever they say."""

    prompt: Prompt
    parts: list[tuple[Box, Estimate]]
    outline: Volume | None = None


def stitched(cropper: Cropper, classes: list[ClassEstimates]) -> Result:
    """The first of `classes` is the lesion."""
    grid, lesion = cropper.grid, classes[0]
    boxes = [box for found in classes for box, _ in found.parts]
    boxes += [grid.box_around(stroke.grid) for found in classes for stroke in found.prompt.strokes()]
    if lesion.outline:
        boxes += [widened(grid.box_around(block.grid), _SOFT_EDGE, grid) for block in lesion.outline.blocks()]
    boxes = merged(boxes, grid) or [(slice(0, 1),) * 3]  # a correction may have removed everything
    owner = cropper.first.owner
    return Result(
        [
            Block(grid.cropped(box), {found.prompt.label: _probability(cropper, box, found) for found in classes})
            for box in boxes
        ],
        lesion.parts[0][1].rounds if lesion.parts else (),
        grid.cropped(union(boxes)),
        cropper.first.grid,
        owner.GetDimension() if isinstance(owner, sitk.Image) else 3,
        cropper.settings,
    )


def _probability(cropper: Cropper, whole: Box, found: ClassEstimates) -> ClassProbability:
    grid, settings = cropper.grid.cropped(whole), cropper.settings
    seeds = found.prompt.on(grid)
    probability = np.zeros(grid.shape, np.float32)
    parts = [(box, part) for box, part in found.parts if contains(whole, box)]
    for box, part in parts:
        np.maximum(probability[within(box, whole)], part.probability, out=probability[within(box, whole)])
    if found.outline:
        outline, estimated = mask_on(grid, found.outline), np.zeros(grid.shape, bool)
        for box, _ in parts:
            estimated[within(box, whole)] = True
        _make_agree(probability, outline, estimated)
        seeds, settings = replace(seeds, previous=outline), replace(settings, fill_holes=False)
    if cropper.roi:
        allowed = mask_on(grid, cropper.roi.mask) | (outline if found.outline else False)
        seeds = replace(seeds, excluded=seeds.excluded | ~allowed)
    probability[seeds.background | seeds.excluded] = 0
    probability[seeds.lesion] = 1
    return ClassProbability(probability, seeds, settings)


def _make_agree(probability: Floats, outline: Mask, estimated: Mask) -> None:
    """Put 0.5 on the outline, in place. Where nothing was estimated a blur stands in, so a threshold still works."""
    wrong = outline != (probability > 0.5)
    box = bounding_box(outline | wrong)
    if box is not None:
        box = tuple(slice(max(0, span.start - 1), span.stop + 1) for span in box)
        inside, soft = outline[box], ndi.uniform_filter(outline[box], (1, _SOFT_EDGE, _SOFT_EDGE), np.float32)
        soft = np.where(inside, soft.clip(0.5 + _UNDECIDED, 1), soft.clip(0, 0.5 - _UNDECIDED))
        np.copyto(probability[box], soft, where=wrong[box] | ~estimated[box])
