"""How much of the error `refine` takes from true masks that were shifted, swollen or shrunken.

python Testing/benchmarks/refine.py CASES/* [--half 0]
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train.files.cohort import list_cases

SHARE = 0.3  # of the lesion's radius


def rough_masks(truth, spacing, random):
    """Each is wrong by the same distance, and by at least a voxel."""
    axes = np.array(truth.shape) > 1
    radius = (truth.sum() * spacing[axes].prod()) ** (1 / axes.sum()) / 1.7
    distance = max(SHARE * radius, spacing[axes].min())
    direction = random.normal(size=3) * axes
    shift = np.rint(1.5 * distance * direction / np.linalg.norm(direction) / spacing)
    depth = ndi.distance_transform_edt(truth, spacing)
    return (
        ndi.shift(truth, shift, order=0),
        ndi.distance_transform_edt(~truth, spacing) <= distance,
        depth > min(distance, 0.6 * depth.max()),
    )


def errors(case, random):
    """1 - Dice, indexed (kind of mask, before or after)."""
    truth = sitk.GetArrayFromImage(case.truth * case.roi) > 0
    for rough in rough_masks(truth, np.array(case.truth.GetSpacing()[::-1]), random):
        mask = sitk.GetImageFromArray(rough.astype(np.uint8))
        mask.CopyInformation(case.truth)
        refined = sitk.GetArrayFromImage(lst.refine(case.images, mask).mask) > 0
        yield [1 - 2 * (each & truth).sum() / (each.sum() + truth.sum()) for each in (rough, refined)]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1))
    options = parser.parse_args()
    for folder in options.folders:
        listed = list(enumerate(list_cases(folder, "one-slice", without=["seeds"])))
        listed = listed if options.half is None else listed[options.half :: 2]
        found = np.mean([list(errors(files.read(), np.random.default_rng(seed))) for seed, files in listed], axis=0)
        (before, after), cuts = found.mean(axis=0), 1 - found[:, 1] / found[:, 0]
        kinds = "shifted {:.0%}, swollen {:.0%}, shrunken {:.0%}".format(*cuts)
        print(f"{folder.name}: Dice {1 - before:.3f} to {1 - after:.3f}, error cut {1 - after / before:.0%} ({kinds})")
