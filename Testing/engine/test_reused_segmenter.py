"""A Segmenter that is used again gives what a new one would, for less work."""

import numpy as np
import pytest

import lesion_self_train as lst
from lesion_self_train.impst import pipeline as impst
from lesion_self_train.methods import METHODS

from .shapes import ball, box, image, scan, strokes


def test_a_preview_equals_a_cold_run(phantom):
    segmenter = lst.Segmenter(phantom.images)
    segmenter.segment(phantom.strokes * (phantom.strokes == 1))
    warm, cold = segmenter.segment(phantom.strokes), lst.segment(phantom.images, phantom.strokes)
    np.testing.assert_array_equal(warm.crop_probability.array, cold.crop_probability.array)


def test_a_stroke_on_one_lesion_works_out_only_that_one_again():
    shape, centres = (40, 160, 160), [(8, 20, 20), (30, 140, 135)]
    values = image(scan(sum(ball(centre, 4, shape) for centre in centres)))
    seeds = sum(strokes(centre, 4, shape=shape) for centre in centres)
    segmenter, crops = lst.Segmenter(values), []

    def counting(crop, seeds, progress):
        crops.append(crop)
        return impst.estimate(crop, seeds, progress)

    before = segmenter.segment(image(seeds), estimator=counting)
    assert len(crops) == 2
    seeds[30, 140, 138] = 2
    after = segmenter.segment(image(seeds), estimator=counting)
    assert len(crops) == 3
    assert after.crop_mask.array.sum() < before.crop_mask.array.sum()
    cold = lst.segment(values, image(seeds))
    np.testing.assert_array_equal(after.crop_probability.array, cold.crop_probability.array)


def test_a_reused_segmenter_follows_finished_segments_and_the_estimator():
    values, seeds, finished = image(scan(ball())), image(strokes()), image(ball((24, 28, 41), 3))
    segmenter = lst.Segmenter(values, image(box()))
    for change in ({}, {"excluded": finished}, {"excluded": finished, "estimator": METHODS["knn"].load()}):
        warm, cold = (each.segment(seeds, **change) for each in (segmenter, lst.Segmenter(values, image(box()))))
        np.testing.assert_array_equal(warm.crop_probability.array, cold.crop_probability.array)


@pytest.mark.parametrize(
    "change",
    [{"method": "bayes"}, {"denoise": "median"}, {"window": 9}, {"texture": "none"}, {"scope": "all"}],
    ids=str,
)
def test_assigned_settings_are_obeyed_as_by_a_new_segmenter(change):
    values, seeds = image(scan(ball())), image(strokes())
    segmenter = lst.Segmenter(values)
    before = segmenter.segment(seeds).crop_probability.array
    segmenter.settings = lst.Settings(**change)
    after = segmenter.segment(seeds).crop_probability.array
    assert not np.array_equal(before, after)
    np.testing.assert_array_equal(after, lst.segment(values, seeds, **change).crop_probability.array)
