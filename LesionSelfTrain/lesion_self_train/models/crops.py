"""From a case to the crops that a method trains on."""

import numpy as np

from ..baselines.learner import SeededCrop
from ..crop.crop import Crop
from ..crop.cropper import Cropper
from ..crop.seeds import Seeds
from ..errors import InputError
from ..image.grid import box_shape, widened
from ..image.inputs import mask_of, seeds_of
from ..image.labels import LESION
from ..image.parts import sparse_parts
from ..image.resample import labels_on
from ..image.volume import Volume
from ..methods import METHODS, Extent, Needs
from ..segmenter import Segmenter
from ..settings import Settings
from .case import Case

_SURROUNDINGS = 0.7  # of a lesion's width, on each side
_LEAST_SURROUNDINGS = 4  # voxels
_MOST_LESIONS = 8  # of one case, the largest first
_SPECK = 0.01  # of the largest lesion's voxels


def unlabelled_crop(case: Case, settings: Settings) -> SeededCrop:
    if case.roi is None:
        raise InputError("There is no box; put one around the lesion.")
    return SeededCrop(*Segmenter(case.images, case.roi, settings).prepared(None))


def labelled_crops(case: Case, settings: Settings) -> list[SeededCrop]:
    """With the case's seeds if it has some and the method takes them, and else with its truth."""
    method, labels, truth = METHODS[settings.method], seeds_of(case.seeds), mask_of(case.truth, "truth")
    if method.needs is not Needs.CASES and labels and LESION in labels.array:
        return [SeededCrop(*Segmenter(case.images, case.roi, settings).prepared(labels))]
    if truth is None and method.needs is Needs.CASES:
        raise InputError(f"There is no lesion in the truth; {settings.method} learns from whole outlines.")
    if truth is None:
        raise InputError("There are no lesion strokes; paint on the lesion, or give its truth.")
    if method.extent is Extent.ROI:
        crop, _ = Segmenter(case.images, case.roi, settings).prepared(truth if case.roi is None else None)
        return [_with_truth(crop, truth)]
    cropper = Cropper(case.images, None, settings)
    if method.extent is Extent.IMAGE:
        return [_with_truth(cropper.crop(cropper.grid.box), truth)]
    return [_with_truth(_around(lesion, cropper), lesion) for lesion in _lesions(truth, case)]


def _lesions(truth: Volume, case: Case) -> list[Volume]:
    """What the roi holds is one lesion. Without a roi, each connected part is."""
    if case.roi is not None:
        roi = mask_of(case.roi, "box")
        lesion = roi and Volume(truth.array & labels_on(truth.grid, roi), truth.grid).trimmed()
        if lesion is None:
            raise InputError("The truth lies outside the box; move the box around the lesion.")
        return [lesion]
    parts = sparse_parts(truth)[:_MOST_LESIONS]
    return [part for part in parts if part.array.sum() >= _SPECK * parts[0].array.sum()]


def _around(lesion: Volume, cropper: Cropper) -> Crop:
    grid = cropper.grid
    box = grid.box_around(lesion.grid)
    if 0 in box_shape(box):
        raise InputError("The truth lies outside the image; give the one that was drawn on it.")
    width = (box_shape(box) * grid.spacing * (np.array(grid.shape) > 1)).max()
    return cropper.crop(widened(box, np.ceil(_SURROUNDINGS * width / grid.spacing).clip(_LEAST_SURROUNDINGS), grid))


def _with_truth(crop: Crop, truth: Volume) -> SeededCrop:
    lesion = np.asarray(labels_on(crop.grid, truth) & crop.inside)
    if not lesion.any():
        where = "box; move the box around the lesion" if crop.has_roi else "image; give the one that was drawn on it"
        raise InputError(f"The truth lies outside the {where}.")
    return SeededCrop(crop, Seeds(lesion, crop.inside & ~lesion, np.zeros_like(lesion)))
