"""Finding every lesion like the marked ones, and correcting that lesion by lesion."""

from itertools import product

import numpy as np
import pytest
from scipy import ndimage as ndi

from .shapes import ball, dice, found, image, scan, strokes

SHAPE = (60, 72, 72)
CENTRES = list(product((10, 30, 50), (12, 36, 60), (12, 36, 60)))


def spheres(marked, others):
    return sum(ball(centre, others if number else marked, SHAPE) for number, centre in enumerate(CENTRES)) > 0


def click(centre, label=1):
    return (label * (ball(centre, 1, SHAPE) & (np.indices(SHAPE)[0] == centre[0]))).astype(np.uint8)


@pytest.mark.parametrize(("marked", "others"), [(4, 2), (2, 4), (8, 1.5), (2, 8)])
def test_every_clear_sphere_is_found_whatever_the_marked_ones_size(marked, others):
    truth = spheres(marked, others)
    mask = found(scan(truth), click(CENTRES[0]), scope="all")
    assert all(mask[centre] for centre in CENTRES)
    assert ndi.label(mask)[1] == len(CENTRES)
    assert dice(mask, truth) > 0.7


@pytest.mark.parametrize("sign", [1, -1])
def test_unmarked_lesions_are_found_but_not_the_skull(sign):
    shape, middle = (60, 110, 110), (30, 55, 55)
    centres = [(30, 45, 45), (22, 65, 60), (38, 50, 72), (30, 72, 42)]
    lesions = sum(ball(centre, radius, shape) for centre, radius in zip(centres, (4, 3, 6, 4), strict=True)) > 0
    skull = ball(middle, (29, 53, 53), shape) & ~ball(middle, (27, 49, 49), shape)
    values = sign * scan(ball(middle, (23, 44, 44), shape) + 0.7 * lesions + 1.7 * skull)
    seeds = strokes(centres[0], 4, shape=shape)
    mask = found(values, seeds, scope="all")
    assert ndi.label(mask)[1] == 4
    assert dice(mask, lesions) > 0.8
    assert ndi.label(found(values, seeds))[1] == 1


def test_a_vessel_is_not_taken_for_a_nodule():
    slices, rows, columns = np.indices(SHAPE)
    vessel = np.hypot(rows - 24, slices - 0.5 * columns - 12) < 1.8
    mask = found(scan(spheres(4, 4) | vessel), click(CENTRES[0]), scope="all")
    assert mask[vessel].mean() < 0.1
    assert mask[spheres(4, 4)].mean() > 0.85


def test_a_nodule_on_the_wall_is_found_and_one_in_the_other_lung():
    shape, centres = (50, 80, 130), [(25, 40, 30), (25, 14, 34), (25, 44, 98)]
    lungs = ball((25, 40, 33), (22, 30, 26), shape) | ball((25, 40, 97), (22, 30, 26), shape)
    nodules = sum(ball(centre, 5, shape) for centre in centres) > 0
    mask = found(scan(~lungs | nodules), strokes(centres[0], 5, shape=shape), scope="all")
    assert all(mask[centre] for centre in centres)
    assert dice(mask, nodules) > 0.75


@pytest.mark.parametrize("slip", [False, True])
def test_fluid_is_not_sought_though_it_is_as_dark_on_t1_or_a_stroke_crosses_it(slip):
    shape, centres = (40, 90, 90), [(20, 45, 30), (12, 28, 55), (27, 62, 52)]
    brain, fluid = ball((20, 45, 45), (18, 40, 40), shape), ball((20, 45, 43), (6, 12, 8), shape)
    lesions = sum(ball(centre, 4, shape) for centre in centres) > 0
    flair, t1 = scan(brain * ~fluid + 0.5 * lesions, 0.05), scan(brain * ~fluid - 0.9 * lesions, 0.02, seed=1)
    seeds = np.zeros(shape, np.uint8)
    seeds[20, 45, 27 : 49 if slip else 33] = 1
    assert dice(found([flair, t1], seeds, scope="all"), lesions) > 0.75


def corrected(previous, truth, seeds):
    steps = []
    options = {"scope": "all", "previous": image(previous), "progress": lambda _, step: steps.append(step)}
    mask = found(scan(truth), click(CENTRES[0]) + seeds, **options)
    assert "Looking for lesions" not in steps
    return mask


def test_a_background_dab_removes_one_finding_whole():
    truth, wrong = spheres(4, 4), ball(CENTRES[5], 4, SHAPE)
    np.testing.assert_array_equal(corrected(truth, truth, click(CENTRES[5], 2)), truth & ~wrong)


def test_a_background_dab_on_a_spur_leaves_its_lesion():
    truth, spur = spheres(4, 6), ball((30, 36, 44), (2.5, 2.5, 5), SHAPE)
    mask = corrected(truth | spur, truth, click((30, 36, 46), 2))
    assert mask[spur & ~truth].mean() < 0.2
    assert mask[ball((30, 36, 36), 6, SHAPE)].mean() > 0.85


def test_a_lesion_dab_adds_that_lesion_alone():
    truth, near = spheres(4, 4), ball(CENTRES[5], 8, SHAPE)
    previous = truth & ~near & ~ball(CENTRES[4], 8, SHAPE)
    mask = corrected(previous, truth, click(CENTRES[5]))
    np.testing.assert_array_equal(mask[~near], previous[~near])
    assert dice(mask & near, truth & near) > 0.85
