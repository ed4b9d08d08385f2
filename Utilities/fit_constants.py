"""Refit the default method's constants to folders of labelled cases, and print the values to put in its constants.py.

    python Utilities/fit_constants.py CASES/* --half 0

Each case's folder is as `lesion-self-train compare` reads it, with one or more strokes-NAME files. A NAME that ends in
no-box is used without the roi, and find-all is used with scope="all". One constant at a time takes a step up or down,
and keeps it only if the mean Dice over the sets of strokes gains more than chance would give.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import lesion_self_train as lst
from lesion_self_train.evaluate.pair import Pair
from lesion_self_train.evaluate.simulated import with_correction
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.impst import constants
from lesion_self_train.models.case import Case

type Suite = list[Case]

STEPS: dict[str, dict[str, float]] = {
    "marked": {
        "BIAS": 0.3,
        "CLASSIFIER_WEIGHT": 0.2,
        "RIDGE": 0.0015,
        "FIRST_CHANNEL_WEIGHT": 4,
        "FILL": 0.04,
        "NARROW_PREFERENCE": 0.05,
        "ZOOM_LOGIT": 1,
        "FIRST_SIDE_2D": 100,
        "FIRST_SIDE_3D": 24,
    },
    "corrected": {"CHANGE_SLOPE": 2},
    "all": {"SEARCH_BIAS": 0.5, "SURROUND_WEIGHT": 0.5, "PEAK_LEVEL": 0.05, "PEAK_WEIGHT": 4, "NEARBY_WEIGHT": 2},
}
LEAST_GAIN = 0.001


def suites(folders: list[Path], task: str, half: int | None) -> Iterator[Suite]:
    for folder in folders:
        for name in sorted({path.stem.removeprefix("strokes-") for path in folder.glob("*/strokes-*")}):
            if (name == "find-all") == (task == "all"):
                listed = list_cases(folder, name, without=["roi"] * name.endswith(("no-box", "find-all")))
                yield [files.read() for files in (listed if half is None else listed[half::2])]


def dice(case: Case, task: str) -> float:
    assert case.truth is not None
    segmenter = lst.Segmenter(case.images, case.roi, lst.Settings(scope="all" if task == "all" else "marked"))
    mask = segmenter.segment(case.seeds).crop_mask
    if task == "corrected":
        mask = segmenter.segment(with_correction(case, mask), previous=mask).crop_mask
    pair = Pair.of(mask, case.truth, case.roi)
    return float(2 * (pair.found & pair.truth).sum() / (pair.found.sum() + pair.truth.sum()))


def fit(task: str, cases: list[Suite]) -> None:
    def mean_dice() -> float:
        return float(np.mean([np.mean([dice(case, task) for case in suite]) for suite in cases]))

    best = mean_dice()
    for name, size in STEPS[task].items():
        start = value = getattr(constants, name)
        for step in (size, -size):
            while True:
                setattr(constants, name, value + step)
                if (value + step < 0 and not name.endswith(("BIAS", "LOGIT"))) or (
                    score := mean_dice()
                ) < best + LEAST_GAIN:
                    break
                value, best = value + step, score
            if value != start:
                break
        setattr(constants, name, value)
        print(f"{name} = {value:.4g}  # mean Dice {best:.4f}", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="every other case, so that the rest can confirm")
    options = parser.parse_args()
    for task in STEPS:
        if cases := list(suites(options.folders, task, options.half)):
            fit(task, cases)


if __name__ == "__main__":
    main()
