"""A stroke on an outline changes the part that it belongs to and nothing else, and a rough mask is fitted."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage as ndi

import lesion_self_train as lst

from .shapes import SHAPE, ball, box, dice, found, image, scan

LOBE = ball((24, 28, 45), 6) & ~ball()


def dab(centre, label, shape=SHAPE):
    return (label * (ball(centre, 2, shape) & (np.indices(shape)[0] == centre[0]))).astype(np.uint8)


CLICK = dab((24, 28, 30), 1)


def test_a_lesion_dab_adds_its_lobe_in_depth_and_takes_nothing_away():
    previous = ball() | ball((24, 15, 32), 4)  # with a bump that the image does not show
    mask = found(scan(ball() | LOBE), CLICK + dab((24, 28, 46), 1), previous=image(previous))
    assert mask[previous].all()
    assert mask[LOBE].mean() > 0.8
    assert (mask & ~previous & ~LOBE).sum() < 0.5 * LOBE.sum()


def test_a_background_dab_removes_its_lobe_in_depth_and_adds_nothing():
    previous = (ball() | LOBE) & ~ball((24, 28, 22), 4) & ~ball((24, 24, 32), 2)  # with a dent and a hole
    mask = found(scan(ball() | LOBE), CLICK + dab((24, 28, 46), 2), previous=image(previous))
    assert not mask[~previous].any()
    assert mask[LOBE].mean() < 0.2
    assert mask[ball() & previous].mean() > 0.95


def test_strokes_that_agree_with_the_outline_leave_it_as_it_is():
    previous = ball(radius=7) | ball((8, 8, 8), 3)
    result = lst.segment(image(scan(ball())), image(CLICK + dab((24, 5, 5), 2)), previous=image(previous))
    np.testing.assert_array_equal(sitk.GetArrayFromImage(result.mask), previous)
    tight, loose = (result.with_threshold(level).crop_mask.array.sum() for level in (0.8, 0.2))
    assert tight < previous.sum() < loose


@pytest.mark.parametrize(("centre", "label"), [((24, 28, 43), 2), ((24, 28, 41), 1)])
def test_a_dab_after_a_box_alone_does_no_harm(centre, label):
    previous = (ball() | ball((24, 28, 41), 4)) if label == 2 else ball() & ~ball((24, 28, 41), 4)
    mask = found(scan(ball()), dab(centre, label) * (ball() == (label == 1)), box(), previous=image(previous))
    assert dice(mask, ball()) > dice(previous, ball())


def test_a_dab_on_another_lesion_outlines_it_and_leaves_the_first():
    other = ball((10, 10, 54), 5)
    previous = ball(radius=9)
    mask = found(scan(ball() | other), CLICK + dab((10, 10, 54), 1), previous=image(previous))
    far = ball((10, 10, 54), 9)
    np.testing.assert_array_equal(mask[~far], previous[~far])
    assert dice(mask & far, other) > 0.85


def test_an_empty_previous_outline_is_a_first_run():
    np.testing.assert_array_equal(found(scan(ball()), CLICK, previous=image(0 * CLICK)), found(scan(ball()), CLICK))


@pytest.mark.parametrize(
    "rough", [ball((26, 25, 34)), ball(radius=13), ball(radius=7)], ids=["shifted", "swollen", "shrunken"]
)
def test_refining_grows_and_shrinks_a_mask(rough):
    assert dice(rough, ball()) < 0.75
    assert dice(sitk.GetArrayFromImage(lst.refine(image(scan(ball())), image(rough)).mask) > 0, ball()) > 0.93


def test_refining_fits_each_part_and_obeys_seeds():
    other = ball((10, 10, 54), 5)
    seeds = dab((24, 28, 40), 2)
    result = lst.refine(image(scan(ball() | other)), image(ndi.binary_erosion(ball() | other)), image(seeds))
    mask = sitk.GetArrayFromImage(result.mask) > 0
    assert not mask[seeds == 2].any()
    assert mask[other].mean() > 0.85
    assert dice(mask, ball() | other) > 0.88


def test_refining_refuses_what_it_cannot_use():
    values, moved = image(scan(ball())), image(ball())
    moved.SetOrigin((500, 0, 0))
    for mask, options, cause in (
        (image(0 * CLICK), {}, "mask is empty"),
        (moved, {}, "mask lies outside the image"),
        (image(ball()), {"method": "knn"}, "cannot refine"),
    ):
        with pytest.raises(lst.InputError, match=cause):
            lst.refine(values, mask, **options)
