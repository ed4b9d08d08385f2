"""How far the reported change in volume lies from the true one, after a known movement and growth.

python Testing/benchmarks/follow_up.py [CASE_FOLDER ...] [--phantoms 0 1 2 ...] [--uneven 0.15]
"""

import time
from argparse import ArgumentParser

import numpy as np
from later_exam import later_exam

import lesion_self_train as lst
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.image.inputs import mask_of
from lesion_self_train.image.parts import parts_of
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import breast_phantom

SHARES = (0.4, 0.7, 1, 1.3, 1.8)


def errors_of(name, images, truth, seed, uneven):
    """In points of percent, for the largest lesion."""
    lesion, errors, new = parts_of(mask_of(truth, "truth"))[0], [], 0
    whole = Volume(labels_on(Volume.of(truth).grid, lesion), Volume.of(truth).grid)
    for number, share in enumerate(SHARES):
        later, changed = later_exam(images, whole, share, seed * len(SHARES) + number, uneven=uneven)
        true = 100 * ((changed.array.sum() / lesion.array.sum() if uneven else share) - 1)
        start = time.process_time()
        first, *others = lst.follow_up(images, lesion, later).rows(calibrated=True)
        seconds = time.process_time() - start
        errors.append(first.get("volume_change_pct", first.get("area_change_pct")))
        errors[-1], new = np.nan if errors[-1] is None else errors[-1] - true, new + len(others)
    print(f"{name:32}", *(f"{error:7.1f}" for error in errors), f"  {new} falsely new  {seconds:5.1f} s", flush=True)
    return errors


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="folders with images and a truth")
    parser.add_argument("--phantoms", nargs="*", type=int, default=range(5), metavar="SEED")
    parser.add_argument("--uneven", type=float, default=0, help="how much the radius also changes with direction")
    arguments = parser.parse_args()
    print(f"{'True change, %':32}", *(f"{100 * (share - 1):7.0f}" for share in SHARES))
    errors = []
    for seed in arguments.phantoms:
        phantom = breast_phantom(seed)
        errors += errors_of(f"phantom {seed}", phantom.images, phantom.truth, seed, arguments.uneven)
    for seed, folder in enumerate(arguments.cases):
        case = list_cases(folder, without=["seeds", "roi"])[0].read()
        errors += errors_of(case.name, case.images, case.truth, seed, arguments.uneven)
    sizes = np.nan_to_num(np.abs(errors), nan=np.inf)
    print(f"Median {np.median(sizes):.1f}, worst {sizes.max():.1f}; {(sizes <= 5).sum()} of {len(sizes)} within 5")


if __name__ == "__main__":
    main()
