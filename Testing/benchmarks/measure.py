"""Time measuring, motion correction, follow-up and the command's cold start, in processor seconds on one thread.

OMP_NUM_THREADS=1 python Testing/benchmarks/measure.py [CASE_FOLDER ...] [--pyradiomics PYTHON] [--only WORK ...]
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import SimpleITK as sitk
from later_exam import later_exam
from timing import PYRADIOMICS_FEATURES, best_seconds, report

import lesion_self_train as lst
from lesion_self_train.image.motion import aligned
from lesion_self_train.phantom import breast_phantom

REPEATS = 3

# pyradiomics needs an older NumPy, so it runs in a process of its own and times itself.
PYRADIOMICS = f"""
import sys, time, SimpleITK as sitk
from radiomics import featureextractor, setVerbosity
setVerbosity(40)
sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
extractor = featureextractor.RadiomicsFeatureExtractor(binCount=32, weightingNorm="no_weighting", additionalInfo=False)
extractor.disableAllFeatures()
extractor.enableFeaturesByName(shape=[], **{PYRADIOMICS_FEATURES})
image, mask, seconds = sitk.ReadImage(sys.argv[1]), sitk.ReadImage(sys.argv[2]), []
for _ in range({REPEATS}):
    start = time.process_time()
    extractor.execute(image, mask)
    seconds.append(time.process_time() - start)
print(min(seconds))
"""

processor_seconds = partial(best_seconds, repeats=REPEATS, clock=time.process_time)


def features(folder, python):
    paths = [folder / "image.nrrd", folder / "truth.nrrd"]
    image, mask = map(sitk.ReadImage, paths)
    ours = processor_seconds(partial(lst.lesion_features, image, mask))
    theirs = float(subprocess.check_output([python, "-W", "ignore", "-c", PYRADIOMICS, *paths]))
    report(f"Features, {folder.name}, {sitk.GetArrayViewFromImage(mask).sum():,} voxels", *ours, "pyradiomics", theirs)


def plain_registration(moving, fixed):
    """Rigid, as in SimpleITK's tutorial: three levels, and mutual information on one voxel in a hundred."""
    registration = sitk.ImageRegistrationMethod()
    registration.SetInitialTransform(sitk.CenteredTransformInitializer(fixed, moving, sitk.Euler3DTransform(), 1))
    registration.SetMetricAsMattesMutualInformation(50)
    registration.SetMetricSamplingStrategy(registration.RANDOM)
    registration.SetMetricSamplingPercentage(0.01, seed=1)
    registration.SetOptimizerAsGradientDescent(1.0, 100, 1e-6, 10)
    registration.SetOptimizerScalesFromPhysicalShift()
    registration.SetShrinkFactorsPerLevel([4, 2, 1])
    registration.SetSmoothingSigmasPerLevel([2, 1, 0])
    registration.Execute(fixed, moving)


def alignment(phantom):
    later, _ = later_exam(phantom.images, phantom.truth, 0.7, seed=0)
    fixed, before, moving = (sitk.Cast(each, sitk.sitkFloat32) for each in (*phantom.images[:2], later[0].to_image()))
    before.SetOrigin(np.add(before.GetOrigin(), (2, -1, 1)).tolist())
    for name, work, peer in (
        ("Motion correction", partial(aligned, before, fixed), partial(plain_registration, before, fixed)),
        (
            "Follow-up",
            partial(lst.follow_up, phantom.images, phantom.truth, later, threads=1),
            partial(plain_registration, moving, fixed),
        ),
    ):
        ours, theirs = processor_seconds(work, peer)
        report(f"{name}, {fixed.GetNumberOfPixels():,} voxels", ours, "a plain registration", theirs)


def cold_start(folder):
    image, truth, output = folder / "image.nrrd", folder / "truth.nrrd", ("-o", folder / "out.seg.nrrd")
    commands = {
        "--help": [],
        "segment": [image, "--seeds", folder / "strokes.nrrd", *output],
        "refine": [image, "--mask", truth, *output],
        "measure": [image, "--mask", truth],
        "follow-up": [image, "--earlier", image, "--earlier-mask", truth],
    }
    lines = [["-c", "import numpy, scipy.ndimage, SimpleITK"]]
    lines += [["-m", "lesion_self_train", verb, *words] for verb, words in commands.items()]
    runs = [partial(subprocess.run, [sys.executable, *line], stdout=subprocess.DEVNULL, check=True) for line in lines]
    imports, *seconds = best_seconds(*runs, repeats=2, clock=lambda: sum(os.times()[2:4]))
    for verb, ours in zip(commands, seconds, strict=True):
        report(f"Cold start, {verb}", ours, "importing 3 libraries", imports)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, help="folders with a 3D image.nrrd and truth.nrrd")
    parser.add_argument("--pyradiomics", metavar="PYTHON")
    works = ("features", "alignment", "cold-start")
    parser.add_argument("--only", nargs="+", choices=works, default=works)
    arguments, phantom = parser.parse_args(), breast_phantom(7)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "phantom")).mkdir()
        for name, image in {"image": phantom.images[0], "truth": phantom.truth, "strokes": phantom.strokes}.items():
            sitk.WriteImage(image, folder / f"{name}.nrrd")
        for case in (folder, *arguments.cases) if arguments.pyradiomics and "features" in arguments.only else ():
            features(case, arguments.pyradiomics)
        if "alignment" in arguments.only:
            alignment(phantom)
        if "cold-start" in arguments.only:
            cold_start(folder)


if __name__ == "__main__":
    main()
