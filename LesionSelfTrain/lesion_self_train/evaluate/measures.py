"""How well a result agrees with a reference, in the measures of the paper and the review."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from scipy import ndimage as ndi

from ..errors import InputError
from ..image.grid import TOUCHING, bounding_box
from ..image.resample import values_on
from ..image.volume import Image, Mask, Volume
from .pair import Pair
from .roc import Roc, roc_of
from .surfaces import surface_agreement

TOLERANCE = 1.0
"""Of the surface Dice, in mm."""


def _measure(label: str, unit: str = "") -> Any:
    return field(metadata={"label": label, "unit": unit})


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Ratios run from 0 to 1. None means that the measure has no value; none is ever NaN."""

    dice: float = _measure("Dice")
    jaccard: float = _measure("Jaccard (VOR)")
    sensitivity: float = _measure("Sensitivity")
    specificity: float = _measure("Specificity")
    accuracy: float = _measure("Accuracy")
    precision: float = _measure("Precision")
    tpvf: float = _measure("True positive volume fraction")
    tnvf: float = _measure("True negative volume fraction")
    fpvf: float = _measure("False positive volume fraction")
    fnvf: float = _measure("False negative volume fraction")
    az: float | None = _measure("Area under the ROC curve (Az)")
    hausdorff_95: float = _measure("Hausdorff distance, 95th percentile", "mm")
    surface_dice: float = _measure("Surface Dice")
    volume_error: float = _measure("Volume error", "mm³")
    relative_volume_error: float | None = _measure("Relative volume error")
    lesions: int = _measure("Lesions in the reference")
    detected_lesions: int = _measure("Lesions detected")
    false_lesions: int = _measure("False lesions")
    roc: Roc | None = field(default=None, repr=False, compare=False)

    def as_dict(self) -> dict[str, float | None]:
        return {measure.name: getattr(self, measure.name) for measure in MEASURES}


MEASURES = tuple(measure for measure in fields(Scores) if measure.metadata)
"""The fields that hold a number, each with a `label` and a `unit` in its metadata."""


def score(
    result: Image,
    truth: Image,
    *,
    probability: Image | None = None,
    roi: Image | None = None,
    tolerance: float = TOLERANCE,
) -> Scores:
    """Measure a mask against the reference. Any non-zero voxel is lesion, and grids may differ.

    Args:
        probability: The map behind the mask, for the ROC curve and Az.
        roi: Only the voxels in this mask count.
        tolerance: How near, in mm, two surfaces must lie to agree.
    """
    return score_pair(Pair.of(result, truth, roi), probability, tolerance)


def score_pair(pair: Pair, probability: Image | None = None, tolerance: float = TOLERANCE) -> Scores:
    check_tolerance(tolerance)
    found, real, both, voxels = (
        int(np.count_nonzero(mask)) for mask in (pair.found, pair.truth, pair.found & pair.truth, pair.inside)
    )
    neither = voxels - found - real + both
    sensitivity, specificity = _share(both, real), _share(neither, voxels - real)
    hausdorff, surface_dice = surface_agreement(pair.found, pair.truth, pair.grid, tolerance)
    lesions, detected = _touched(pair.truth, pair.found)
    components, true_components = _touched(pair.found, pair.truth)
    roc = None if probability is None else _roc(pair, Volume.of(probability))
    return Scores(
        dice=_share(2 * both, found + real),
        jaccard=_share(both, found + real - both),
        sensitivity=sensitivity,
        specificity=specificity,
        accuracy=_share(both + neither, voxels),
        precision=both / found if found else float(not real),
        tpvf=sensitivity,
        tnvf=specificity,
        fpvf=1 - specificity,
        fnvf=1 - sensitivity,
        az=roc.area if roc else None,
        hausdorff_95=hausdorff,
        surface_dice=surface_dice,
        volume_error=(found - real) * pair.grid.voxel_volume,
        relative_volume_error=(found - real) / real if real else None,
        lesions=lesions,
        detected_lesions=detected,
        false_lesions=components - true_components,
        roc=roc,
    )


def check_tolerance(tolerance: float) -> None:
    if not tolerance >= 0:
        raise InputError(f"The tolerance cannot be {tolerance}; give a distance of 0 mm or more.")


def _share(right: int, possible: int) -> float:
    """Where there was nothing to get right, nothing was got wrong."""
    return right / possible if possible else 1.0


def _touched(lesions: Mask, other: Mask) -> tuple[int, int]:
    """How many lesions there are, and how many of them share a voxel with the other mask."""
    box = bounding_box(lesions)
    if box is None:
        return 0, 0
    numbers, count = ndi.label(lesions[box], TOUCHING)
    return int(count), len(np.unique(numbers[lesions[box] & other[box]]))


def _roc(pair: Pair, probability: Volume) -> Roc | None:
    if probability.array.ndim == 4:
        raise InputError("The probability map has several components; give one value for each voxel.")
    values = np.nan_to_num(values_on(pair.grid, probability, outside=0), copy=False)
    return roc_of(values[pair.truth], values[pair.inside & ~pair.truth])
