"""A Segmenter that is used again gives what a new one would, for less work."""

import numpy as np

import lesion_self_train as lst
from lesion_self_train.impst import pipeline as impst
from lesion_self_train.methods import METHODS

from .shapes import ball, box, image, scan, strokes


def test_a_preview_equals_a_cold_run_on_any_number_of_threads(phantom):
    segmenter = lst.Segmenter(phantom.images, settings=lst.Settings(threads=4))
    segmenter.segment(phantom.strokes * (phantom.strokes == 1))
    warm, cold = segmenter.segment(phantom.strokes), lst.segment(phantom.images, phantom.strokes, threads=1)
    np.testing.assert_array_equal(warm.crop_probability.array, cold.crop_probability.array)


def test_a_stroke_on_one_lesion_works_out_only_that_one_again():
    shape, centres = (40, 160, 160), [(8, 20, 20), (30, 140, 135)]
    values = image(scan(sum(ball(centre, 4, shape) for centre in centres)))
    seeds = sum(strokes(centre, 4, shape=shape) for centre in centres)
    segmenter, regions = lst.Segmenter(values), []

    def counting(region, marks, progress):
        regions.append(region)
        return impst.estimate(region, marks, progress)

    before = segmenter.segment(image(seeds), estimator=counting)
    assert len(regions) == 2
    seeds[30, 140, 138] = 2
    after = segmenter.segment(image(seeds), estimator=counting)
    assert len(regions) == 3
    assert after.crop_mask.array.sum() < before.crop_mask.array.sum()
    cold = lst.segment(values, image(seeds))
    np.testing.assert_array_equal(after.crop_probability.array, cold.crop_probability.array)


def test_a_kept_segmenter_follows_finished_segments_and_the_estimator():
    values, seeds, finished = image(scan(ball())), image(strokes()), image(ball((24, 28, 41), 3))
    segmenter = lst.Segmenter(values, image(box()))
    for change in ({}, {"excluded": finished}, {"excluded": finished, "estimator": METHODS["knn"].load()}):
        warm, cold = (each.segment(seeds, **change) for each in (segmenter, lst.Segmenter(values, image(box()))))
        np.testing.assert_array_equal(warm.crop_probability.array, cold.crop_probability.array)
