"""Mean Dice of the default method with one part left out, averaged over the collections.

python Testing/benchmarks/ablation.py CASES/*
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit

import lesion_self_train as lst
from lesion_self_train.estimate import Estimate
from lesion_self_train.evaluate.pair import Pair
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.image.scales import resized
from lesion_self_train.impst import constants, pipeline
from lesion_self_train.impst.opinion import first_look

STROKES = "one-slice", "dabs", "sloppy"


def network_alone(crop, seeds, progress):
    return Estimate(expit(resized(first_look(crop, seeds)[1] + constants.BIAS, crop.grid.shape)))


def no_opinion(crop, inputs, mirrored):
    return np.zeros(inputs.shape[:-1], np.float32)


VARIANTS = {
    "The default": ({}, None),
    "Without the network": ({}, partial(pipeline.estimate, network=no_opinion)),
    "Without the classifier": ({}, network_alone),
    "Without self-training": ({"max_rounds": 0}, None),
    "Without texture": ({"texture": "none"}, None),
}


def dice(case, settings, estimator):
    result = lst.Segmenter(case.images, case.roi, lst.Settings(**settings)).segment(case.seeds, estimator=estimator)
    pair = Pair.of(result.crop_mask, case.truth, case.roi)
    return 2 * (pair.found & pair.truth).sum() / (pair.found.sum() + pair.truth.sum())


def mean_dice(folder, strokes):
    cases = (files.read() for files in list_cases(folder, strokes))
    return np.mean([[dice(case, *variant) for variant in VARIANTS.values()] for case in cases], axis=0)


if __name__ == "__main__":
    folders = [folder for folder in map(Path, sys.argv[1:]) if any(folder.glob("*/strokes-one-slice.*"))]
    table = [np.mean([mean_dice(folder, strokes) for folder in folders], axis=0) for strokes in STROKES]
    print(f"{'':24}", *(f"{strokes:>10}" for strokes in STROKES))
    for name, row in zip(VARIANTS, np.transpose(table), strict=True):
        print(f"{name:24}", *(f"{value:10.3f}" for value in row))
