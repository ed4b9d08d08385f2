"""Balls, with their scans, strokes and boxes."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage as ndi

import lesion_self_train as lst

SHAPE = (48, 56, 64)
CENTRE = (24, 28, 32)


def ball(centre=CENTRE, radius=10, shape=SHAPE):
    offsets = np.moveaxis(np.indices(shape), 0, -1) - centre
    return np.square(offsets / radius).sum(axis=-1) <= 1


def scan(values, noise=0.08, seed=0):
    blurred = ndi.gaussian_filter(np.asarray(values, np.float32), 0.6)
    return (100 * (blurred + np.random.default_rng(seed).normal(0, noise, blurred.shape))).astype(np.float32)


def strokes(centre=CENTRE, radius=10, axis=0, shape=SHAPE):
    """A dab in the lesion and a ring around it, on one slice."""
    painted = ball(centre, radius / 3, shape) + 2 * (
        ball(centre, 1.7 * radius, shape) & ~ball(centre, 1.5 * radius, shape)
    )
    return (painted * (np.indices(shape)[axis] == centre[axis])).astype(np.uint8)


def image(array, **options):
    return (
        None
        if array is None
        else sitk.GetImageFromArray(array.view(np.uint8) if array.dtype == bool else array, **options)
    )


def found(values, seeds, roi=None, **options):
    images = [image(array) for array in values] if isinstance(values, list) else image(values)
    return sitk.GetArrayFromImage(lst.segment(images, image(seeds), image(roi), **options).mask) > 0


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def box(margin=16):
    return (np.abs(np.moveaxis(np.indices(SHAPE), 0, -1) - CENTRE) <= margin).all(axis=-1)
