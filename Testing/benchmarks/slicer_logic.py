"""One lesion in a 512x512x400 volume against the same in a tight crop, through the Slicer logic on slicer-core.

python Testing/benchmarks/slicer_logic.py
"""

import sys
import time
from pathlib import Path

import numpy as np
import slicer

sys.path.insert(0, str(Path(__file__).parents[2] / "LesionSelfTrain"))

import lesion_self_train as lst
from lesion_self_train.image.labels import BACKGROUND, LESION
from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import breast_phantom
from LesionSelfTrainLib.scene.mrml.segments import Segment, newSegmentation, writeSegments
from LesionSelfTrainLib.scene.mrml.volumes import writeVolume
from LesionSelfTrainLib.scene.scripting import segment

LARGE = (400, 512, 512)
REPEATS = 9


def padded(volume, shape):
    """The volume in the middle of a larger one that mirrors it."""
    before = (np.array(shape) - volume.grid.shape) // 2
    after = shape - before - volume.grid.shape
    grid = volume.grid.cropped(tuple(map(slice, -before, volume.grid.shape + after)))
    return Volume(np.pad(volume.array, np.transpose([before, after]), "symmetric"), grid)


def nodes_of(scene, image, strokes):
    """The arguments of `segment`."""
    volume = scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode")
    writeVolume(volume, image, None)
    segmentation = newSegmentation(volume, "strokes", None)
    masks = {str(label): Volume(strokes.array == label, strokes.grid).trimmed() for label in (LESION, BACKGROUND)}
    writeSegments(segmentation, {key: Segment(key, (1, 1, 1), mask) for key, mask in masks.items()}, None)
    return volume, segmentation, *masks


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    phantom, scene = breast_phantom(3), slicer.vtkMRMLScene()
    large, strokes = padded(Volume.of(phantom.images[0]), LARGE), Volume.of(phantom.strokes).trimmed()
    region = large.grid.box_around(lst.segment(large, strokes).crop_grid)
    crop = large.cropped(region)
    in_crop, in_large = nodes_of(scene, crop, strokes), nodes_of(scene, large, strokes)
    works = {
        "the engine alone, on the crop": lambda: lst.segment(crop, strokes).crop_mask,
        "the logic, on the crop": lambda: segment(*in_crop),
        "the logic, on 512x512x400": lambda: segment(*in_large),
    }
    engine, small, big = np.median([[seconds(work) for work in works.values()] for _ in range(REPEATS)], axis=0)
    print("The crop is the region that the engine works on:", "x".join(map(str, crop.grid.shape[::-1])))
    for name, taken in zip(works, (engine, small, big), strict=True):
        print(f"{name:32}{taken:7.3f} s")
    print(f"large volume / crop: {big / small:.2f}x")
    print(f"logic / engine:      {small / engine:.2f}x")


if __name__ == "__main__":
    main()
