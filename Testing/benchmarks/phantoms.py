"""Accuracy where the truth is exact: twenty whole-breast phantoms, and sharp spheres.

python Testing/benchmarks/phantoms.py
"""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train.phantom import breast_phantom

FINE = 5  # samples across a voxel, for a sphere's partial volumes
PIXEL = 0.8  # mm


def click_in(truth, random):
    """A dab of five voxels anywhere in the lesion but on its rim."""
    inner = ndi.binary_erosion(truth, np.ones((1, 3, 3)))
    seeds = np.zeros(truth.shape, bool)
    seeds[*random.choice(np.argwhere(inner if inner.any() else truth))] = True
    return ndi.binary_dilation(seeds, ndi.generate_binary_structure(2, 1)[np.newaxis]) & truth


def line_in(truth, random):
    """A line between two places in one of the lesion's larger slices."""
    areas = truth.sum(axis=(1, 2))
    index = random.choice(np.flatnonzero(areas >= areas.max() / 2))
    inner = ndi.binary_erosion(truth[index])
    start, end = random.choice(np.argwhere(inner if inner.any() else truth[index]), 2)
    seeds = np.zeros(truth.shape, bool)
    seeds[index, *np.rint(np.linspace(start, end, 500)).astype(int).T] = True
    return ndi.binary_dilation(seeds, ndi.generate_binary_structure(2, 1)[np.newaxis]) & truth


def outline(images, seeds):
    labels = sitk.GetImageFromArray(seeds.astype(np.uint8))
    labels.CopyInformation(images[0])
    return sitk.GetArrayFromImage(lst.segment(images, labels).mask) > 0


def breast_figures(seed):
    phantom, random = breast_phantom(seed), np.random.default_rng(seed)
    truth = sitk.GetArrayFromImage(phantom.truth) > 0
    masks = [
        outline(phantom.images, seeds) for seeds in (click_in(truth, random), sitk.GetArrayFromImage(phantom.strokes))
    ]
    volumes = [outline(phantom.images, line_in(truth, random)).sum() for _ in range(8)]
    dice = [2 * (mask & truth).sum() / (mask.sum() + truth.sum()) for mask in masks]
    return *dice, masks[0].sum() / truth.sum(), np.std(volumes, ddof=1) / np.mean(volumes)


def sphere_error(diameter, thickness, seed):
    """The relative error in volume, from one click, at a contrast of twenty times the noise."""
    random, spacing = np.random.default_rng(seed), np.array([thickness, PIXEL, PIXEL])
    shape = np.ceil(48 / spacing).astype(int)
    axes = [
        ((np.arange(size * FINE) + 0.5) / FINE - size / 2 + random.random()) * step
        for size, step in zip(shape, spacing, strict=True)
    ]
    inside = sum(np.ix_(*(np.square(axis, dtype=np.float32) for axis in axes))) <= (diameter / 2) ** 2
    share = inside.reshape(*np.ravel([shape, [FINE] * 3], "F")).mean(axis=(1, 3, 5), dtype=np.float32)
    image = sitk.GetImageFromArray(share + random.normal(0, 0.05, shape))
    image.SetSpacing(spacing[::-1].tolist())
    volume = outline([image], click_in(share >= 0.8 * share.max(), random)).sum() * spacing.prod()
    return volume / (np.pi / 6 * diameter**3) - 1


if __name__ == "__main__":
    names = "Dice from one click", "Dice from one slice's strokes", "volume over the true one", "CV over eight lines"
    for name, values in zip(names, np.transpose([breast_figures(seed) for seed in range(20)]), strict=True):
        spread = f"{values.min():.3f} to {values.max():.3f}"
        print(f"{name:30} mean {values.mean():.3f}, median {np.median(values):.3f}, {spread}")
    for thickness in (PIXEL, 3):
        for diameter in (4, 8, 16):
            errors = [sphere_error(diameter, thickness, seed) for seed in range(6)]
            spread = f"from {min(errors):+.0%} to {max(errors):+.0%}"
            print(f"{diameter:2} mm sphere, {thickness} mm slices: {np.mean(errors):+.0%}, {spread}")
