"""Dice on twenty whole-breast phantoms, from one slice's strokes and no box, and how far the outline strays.

python Testing/benchmarks/phantoms.py
"""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train.phantom import breast_phantom

ASTRAY = 5  # mm from the true lesion


def scored(seed):
    phantom = breast_phantom(seed)
    result = lst.segment(phantom.images, phantom.strokes)
    mask, truth = (sitk.GetArrayFromImage(image) > 0 for image in (result.mask, phantom.truth))
    distances = ndi.distance_transform_edt(~truth, phantom.truth.GetSpacing()[::-1])[mask]
    dice = 2 * (mask & truth).sum() / (mask.sum() + truth.sum())
    return dice, mask.sum() / truth.sum(), (distances > ASTRAY).mean(), distances.max()


if __name__ == "__main__":
    names = "Dice", "volume over the true one", f"share over {ASTRAY} mm astray", "farthest voxel, mm"
    for name, values in zip(names, np.transpose([scored(seed) for seed in range(20)]), strict=True):
        print(f"{name:26} mean {values.mean():.3f}, from {values.min():.3f} to {values.max():.3f}")
