"""Small phantoms, on which each method can show what is particular to it."""

from types import SimpleNamespace

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst


def as_image(array, spacing=1.0):
    image = sitk.GetImageFromArray(array.astype(np.uint8 if array.dtype == bool else np.float32))
    image.SetSpacing([spacing] * array.ndim)
    image.SetOrigin([-30.0, 12.0, 5.0][: array.ndim])
    return image


def two_lobes(seed=0, *, contrast=100, grain=8, slices=0, zoom=1, paint=None):
    """A lesion with a side lobe that no stroke touches, off the box's centre, so that position alone fails.

    `grain` is the lesion's noise beside the background's 8; `paint(values, rows, columns)` adds further tissue.
    """
    random = np.random.default_rng(seed)
    rows, columns = np.indices((64 * zoom, 72 * zoom)) / zoom
    angle = random.uniform(0, 2 * np.pi)
    truth = np.hypot(rows - 31, columns - 34) < 11
    truth |= np.hypot(rows - 31 - 13 * np.sin(angle), columns - 34 - 13 * np.cos(angle)) < 8
    strokes = np.zeros(truth.shape, np.uint8)
    strokes[(abs(rows - 31) < 2) & (abs(columns - 34) < 6)] = 1
    strokes[(abs(abs(rows - 31) - 25) < 1.5) & (abs(columns - 34) < 20)] = 2
    roi = (abs(rows - 31) < 29) & (abs(columns - 36) < 33)
    if slices:
        depth = abs(np.arange(slices) - slices // 2)[:, None, None]
        truth, strokes, roi = truth & (depth < slices / 3), strokes * (depth == 0), roi & (depth < slices)
    values = random.normal(200 + contrast * truth, np.where(truth, grain, 8))
    if paint:
        paint(values, rows, columns)
    return lst.Case(*(as_image(array, 1 / zoom) for array in (values, strokes, roi, truth)))


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(case=two_lobes, image=as_image)


@pytest.fixture(scope="session")
def dice():
    return lambda result, case: lst.score(result.mask, case.truth).dice
