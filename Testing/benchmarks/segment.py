"""Time segmentation through Python and the command line, beside Grow from seeds and a random forest.

python Testing/benchmarks/segment.py [CASES ...]

CASES are folders of cases, as `lesion-self-train compare` reads them; phantoms are timed in any event.
"""

import subprocess
import sys
import tracemalloc
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import SimpleITK as sitk
import slicer
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier
from timing import best_seconds, report
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData

import lesion_self_train as lst
from lesion_self_train.evaluate.simulated import with_correction
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.image.grid import bounding_box
from lesion_self_train.image.inputs import channels_of
from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import breast_phantom


def in_box(case):
    """The channels and the strokes within the box, which is all that the peers look at."""
    box = ... if case.roi is None else bounding_box(channels_of(case.roi)[0].array)
    channels = np.stack([channel.array[box] for channel in channels_of(case.images)], axis=-1, dtype=np.float32)
    return channels, channels_of(case.seeds)[0].array[box]


def grow_from_seeds(case):
    def vtk_image(array):
        image = vtkImageData(dimensions=np.add(array.shape, 2)[::-1].tolist())
        image.GetPointData().SetScalars(numpy_to_vtk(np.pad(array, 1, "edge").ravel(), deep=True))
        return image

    channels, strokes = in_box(case)
    grow = slicer.vtkImageGrowCutSegment()
    grow.SetIntensityVolume(vtk_image(channels[..., 0]))
    grow.SetSeedLabelVolume(vtk_image(strokes))
    grow.Update()


def random_forest(case):
    channels, strokes = in_box(case)
    bank = multiscale_basic_features(
        channels[0] if len(channels) == 1 else channels, sigma_min=1, sigma_max=8, channel_axis=-1
    )
    rows, labels = bank.reshape(strokes.size, -1), strokes.ravel()
    RandomForestClassifier(50, max_depth=10, n_jobs=-1).fit(rows[labels > 0], labels[labels > 0]).predict(rows)


def ours(case):
    return lst.segment(case.images, case.seeds, case.roi, scope="all" if case.roi is None else "marked").mask


def against_peers(name, cases):
    times = [
        best_seconds(*(partial(tool, case) for tool in (ours, grow_from_seeds, random_forest)), repeats=1)
        for case in cases
    ]
    mine, grow, forest = np.median(times, axis=0)
    report(f"segment, {name}", mine, "Grow from seeds", grow)
    report(f"segment, {name}", mine, "random forest", forest)


def first_and_next(case, scope):
    """The seconds of a new Segmenter's first outline, and of its correction."""
    settings = lst.Settings(scope=scope)
    first = lst.Segmenter(case.images, case.roi, settings).segment(case.seeds)
    seeds, more = (Volume.of(each).trimmed() for each in (case.seeds, with_correction(case, first.crop_mask)))
    segmenter = lst.Segmenter(case.images, case.roi, settings)
    return best_seconds(
        lambda: segmenter.segment(seeds).crop_mask,
        lambda: segmenter.segment(more, previous=first.crop_mask).crop_mask,
        repeats=1,
    )


def correction(name, cases, scope):
    first, again = np.median([np.min([first_and_next(case, scope) for _ in range(2)], 0) for case in cases], 0)
    report(f"a correction, {name}, scope {scope}", again, "first outline", first)


def far_apart():
    """Two balls in opposite corners of a large volume."""
    shape, ball = (600, 512, 512), np.square(np.indices((41, 41, 41)) - 20).sum(axis=0) <= 144
    values = np.random.default_rng(0).integers(20, size=shape, dtype=np.int16)
    seeds = [np.zeros(shape, np.uint8) for _ in range(2)]
    for own, corner in zip(seeds, np.array([(30, 30, 30), (530, 440, 440)]), strict=True):
        values[*map(slice, corner, corner + 41)][ball] += 100
        own[corner[0] + 20, *map(slice, corner[1:] + 18, corner[1:] + 23)] = 1
    image, *strokes = map(sitk.GetImageFromArray, (values, *seeds, seeds[0] + seeds[1]))
    first, second, both = best_seconds(*(lambda own=own: lst.segment(image, own).mask for own in strokes), repeats=2)
    report("two lesions far apart in 512x512x600", both, "one at a time", first + second)


def scaling(phantom):
    """The same anatomy on a grid ten times as fine."""

    def on_grid(image, size, interpolator):
        spacing = np.multiply(image.GetSize(), image.GetSpacing()) / size
        return sitk.Resample(
            image, size, sitk.Transform(), interpolator, image.GetOrigin(), spacing, image.GetDirection()
        )

    cases = [
        (on_grid(phantom.images[0], size, sitk.sitkLinear), on_grid(phantom.strokes, size, sitk.sitkNearestNeighbor))
        for size in ((238, 238, 93), (512, 512, 200))
    ]
    for scope in ("marked", "all"):
        small, large = best_seconds(
            *(lambda case=case, scope=scope: lst.segment(*case, scope=scope).mask for case in cases), repeats=2
        )
        report(f"segment, scope {scope}, 238x238x93", small, "512x512x200", large)
    tracemalloc.start()
    _ = lst.segment(*cases[1], scope="all").mask
    print(f"scope all on 512x512x200 takes {tracemalloc.get_traced_memory()[1] / 1e9:.2f} GB beyond its inputs")
    tracemalloc.stop()


def cold_start(phantom):
    def python(*words):
        return partial(subprocess.run, [sys.executable, *map(str, words)], check=True, capture_output=True)

    command = partial(python, "-m", "lesion_self_train")
    with TemporaryDirectory() as folder:
        image, strokes, result = (Path(folder, name) for name in ("image.nrrd", "strokes.nrrd", "result.seg.nrrd"))
        sitk.WriteImage(phantom.images[0], image)
        sitk.WriteImage(phantom.strokes, strokes)
        segment, imports, usage, bare = best_seconds(
            command("segment", image, "--seeds", strokes, "-o", result),
            python("-c", "import SimpleITK, scipy.ndimage, sklearn.base"),
            command("--help"),
            python("-c", ""),
        )
    report("lesion-self-train segment, cold", segment, "importing its libraries", imports)
    report("lesion-self-train --help", usage, "starting Python", bare)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path)
    parser.add_argument("--most", type=int, default=9, help="cases to take from each folder")
    arguments = parser.parse_args()
    phantoms = [breast_phantom(seed) for seed in (7, 8, 9)]
    cases = [lst.Case(phantom.images, phantom.strokes, phantom.roi, phantom.truth) for phantom in phantoms]
    ours(cases[0])  # imports
    against_peers("phantoms", cases)
    correction("phantoms", cases, "marked")
    for folder in arguments.cases:
        find_all = any(folder.glob("*/strokes-find-all.*"))
        listed = list_cases(folder, "find-all", without=["roi"]) if find_all else list_cases(folder, "one-slice")
        cases = [files.read() for files in listed[: arguments.most]]
        against_peers(folder.name, cases)
        correction(folder.name, cases, "all" if find_all else "marked")
    far_apart()
    scaling(phantoms[0])
    cold_start(phantoms[0])


if __name__ == "__main__":
    main()
