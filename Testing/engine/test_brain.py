"""The preprocessing that the MS methods share."""

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.baselines.brain import preprocessed
from lesion_self_train.methods import methods_named

ROWS, COLUMNS = np.indices((180, 180)) - 90
RADIUS = np.hypot(ROWS, COLUMNS)
MARKED, OTHER = (np.hypot(ROWS - row, COLUMNS - column) < 6 for row, column in ((-25, 20), (25, 20)))


@pytest.fixture(scope="module")
def head(make):
    """Scalp and cortex are as bright as the lesions, and the coil shades one side."""
    layers = [MARKED, OTHER, RADIUS < 8, RADIUS < 62, RADIUS < 68, RADIUS < 74, RADIUS < 80]
    values = np.select(layers, [160, 163, 20, 100, 160, 10, 160]) * (1 + COLUMNS / 300)
    seeds = (np.hypot(ROWS + 25, COLUMNS - 20) < 4) + 2 * ((abs(ROWS) < 2) & (abs(COLUMNS) < 55))
    return make.image(np.random.default_rng(0).normal(values, 4)), make.image(seeds)


@pytest.mark.parametrize("method", [method.name for method in methods_named(["ms"])])
def test_an_ms_method_finds_the_lesions_and_neither_scalp_nor_cortex(head, method):
    found = sitk.GetArrayFromImage(lst.segment(*head, method=method, scope="all").mask) > 0
    assert not found[RADIUS > 60].any()
    assert found[OTHER].mean() > 0.3
    assert found[~(MARKED | OTHER)].sum() < found[MARKED | OTHER].sum()


def test_white_matter_comes_out_even_and_quieter(head):
    image, seeds = head
    brain = preprocessed(lst.Segmenter(image, settings=lst.Settings(scope="all")).prepared(seeds)[0])
    left, right = (brain.channels[0, 0, 85:95, start : start + 10] for start in (45, 125))
    assert (left.mean(), right.mean()) == pytest.approx((0.5, 0.5), abs=0.02)
    assert right.std() < 0.8 * 0.5 * 4 / 113


@pytest.mark.parametrize("method", ["em", "anomaly"])
def test_an_image_that_shows_no_head_is_searched_whole(make, method):
    case = make.case()
    assert lst.score(lst.segment(case.images, case.seeds, method=method, scope="all").mask, case.truth).dice > 0.85
