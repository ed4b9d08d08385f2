"""Dice of a model against that of the box alone, on folders of cases that have strokes, a box and a truth.

Each case is segmented by a model trained on the next case's strokes and the boxes of the three after that.

    python Testing/benchmarks/models.py CASES/breast-mri-2d CASES/skin
"""

import sys
from dataclasses import replace

import numpy as np

import lesion_self_train as lst
from lesion_self_train.files.cohort import list_cases


def dice_of(case: lst.Case, teacher: lst.Case, pool: list[lst.Case]) -> list[float]:
    models = [lst.train(teacher, pool, method=method) for method in ("impst-paper", "impst")]
    results = [lst.segment(case.images, roi=case.roi), *(each.apply(case.images, case.roi) for each in models)]
    return [lst.score(result.crop_mask, case.truth, roi=case.roi).dice for result in results]


def main(folders: list[str]) -> None:
    print("cases", "box alone", "impst-paper model", "impst model", "folder", sep="\t")
    for folder in folders:
        cases = [replace(files, images=files.images[:1]).read() for files in list_cases(folder, "one-slice")]
        ring = cases + cases[:4]
        dice = [dice_of(case, ring[at + 1], ring[at + 2 : at + 5]) for at, case in enumerate(cases)]
        print(len(cases), *np.mean(dice, axis=0).round(3), folder, sep="\t", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
