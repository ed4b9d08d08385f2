"""Time the 39 texture maps beside ITK's 18 and, given a Python that has it, beside pyradiomics.

pip install itk-texturefeatures
python Testing/benchmarks/texture.py [IMAGE ...] [--pyradiomics PYTHON]
"""

import subprocess
import time
from argparse import ArgumentParser
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

import itk
import numpy as np
import SimpleITK as sitk
from timing import PYRADIOMICS_FEATURES, best_seconds, report

import lesion_self_train as lst
from lesion_self_train.image.intensity import robust_range
from lesion_self_train.phantom import breast_phantom

LEVELS, WINDOW = 8, 5

# pyradiomics needs an older NumPy, so it runs in a process of its own and times itself.
PYRADIOMICS = f"""
import sys, time, SimpleITK as sitk
from radiomics import featureextractor, setVerbosity
setVerbosity(40)
extractor = featureextractor.RadiomicsFeatureExtractor(
    binCount={LEVELS}, kernelRadius={WINDOW // 2}, force2D=True, weightingNorm="no_weighting", voxelBatch=2000)
extractor.disableAllFeatures()
extractor.enableFeaturesByName(**{PYRADIOMICS_FEATURES})
image = sitk.ReadImage(sys.argv[1])
mask = sitk.Cast(image, sitk.sitkUInt8) * 0 + 1
mask[0, 0, 0] = 0
start = time.process_time()
extractor.execute(image, mask, voxelBased=True)
print(time.process_time() - start)
"""


def itk_maps(array, window_3d):
    """Both of ITK's filters, with our window and grey levels. A 2D window goes slice by slice."""
    low, high = robust_range(array)
    clipped = array.clip(low, np.nextafter(np.float32(high), np.float32(low)))
    options = {
        "number_of_bins_per_axis": LEVELS,
        "neighborhood_radius": WINDOW // 2,
        "number_of_work_units": 1,
    }
    for part in [clipped] if window_3d else clipped:
        image = itk.image_from_array(part)
        itk.coocurrence_texture_features_image_filter(image, histogram_minimum=low, histogram_maximum=high, **options)
        itk.run_length_texture_features_image_filter(
            image,
            histogram_value_minimum=low,
            histogram_value_maximum=high,
            histogram_distance_minimum=0,
            histogram_distance_maximum=WINDOW * 3**0.5,
            **options,
        )


def ours(array, **settings):
    return partial(lst.texture_features, sitk.GetImageFromArray(array), **{"threads": 1} | settings)


def middle(array, voxels):
    """The middle slices, with about so many voxels in all."""
    slices = max(1, voxels // array[0].size)
    return array[max(0, (len(array) - slices) // 2) :][:slices]


def hold(array):
    """Each process has the image before the clock starts."""
    global held
    held = ours(array)


def run_held(_):
    held()


def against_itk(name, array):
    cube = np.ascontiguousarray(middle(array, 16 * array[0].size)[:, ::2, ::2][:, :64, :64])
    for window, part in (("5x5", middle(array, 1)), ("5x5", middle(array, 1_000_000)), ("5x5x5", cube)):
        works = ours(part, window_3d=part is cube), partial(itk_maps, part, part is cube)
        mine, theirs = best_seconds(*works, clock=time.process_time)
        report(f"{name}, {window}, {part.size:,} voxels", mine, "ITK", theirs)


def on_two_cores(name, array):
    """Two processes that each do all the work share no lock, so they show what the second core can give."""
    with Pool(2, initializer=hold, initargs=[array]) as pool:
        works = ours(array), ours(array, threads=2), partial(pool.map, run_held, [0, 1], 1)
        one, threads, processes = best_seconds(*works, repeats=9)
    report(f"{name}, 5x5, {array.size:,} voxels, two threads", threads, "one thread", one)
    report(f"{name}, 5x5, {array.size:,} voxels, two processes", processes / 2, "one thread", one)


def against_pyradiomics(name, array, python):
    part = middle(array, 1)
    with TemporaryDirectory() as folder:
        sitk.WriteImage(sitk.GetImageFromArray(part), path := Path(folder, "slice.nrrd"))
        printed = subprocess.check_output([python, "-W", "ignore", "-c", PYRADIOMICS, path])
    mine = best_seconds(ours(part), clock=time.process_time)
    report(f"{name}, 5x5, {part.size:,} voxels", *mine, "pyradiomics", float(printed))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="*", type=Path, help="3D scalar images to time besides the phantom")
    parser.add_argument("--pyradiomics", metavar="PYTHON")
    arguments = parser.parse_args()
    itk.MultiThreaderBase.SetGlobalMaximumNumberOfThreads(1)
    images = {"phantom": breast_phantom(7).images[0]} | {
        path.parent.name: sitk.ReadImage(path) for path in arguments.images
    }
    arrays = {name: sitk.GetArrayFromImage(image).astype(np.float32) for name, image in images.items()}
    arrays["white noise"] = np.random.default_rng(0).random((16, 256, 256), np.float32)
    itk_maps(arrays["phantom"][:1, :8, :8], window_3d=False)  # ITK loads at first use
    for name, array in arrays.items():
        against_itk(name, array)
        on_two_cores(name, array)
        if arguments.pyradiomics:
            against_pyradiomics(name, array, arguments.pyradiomics)


if __name__ == "__main__":
    main()
