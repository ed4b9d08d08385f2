"""Runs inside Slicer, for benchmarks/application.py, which prints the lines that start with a bar."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import qt
import SimpleITK as sitk
import slicer

sys.path.insert(0, str(Path(__file__).parent))

from cohort import close_cohort, open_cohort
from patient import RIM
from user import dab, look_at, open_panel, pause, press, settle

import lesion_self_train as lst
from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import breast_phantom
from LesionSelfTrainLib.gui.install import ensurePackages
from LesionSelfTrainLib.gui.views import showVolume
from LesionSelfTrainLib.scene.jobs import yieldToWorkers
from LesionSelfTrainLib.scene.lesions import centreOf
from LesionSelfTrainLib.scene.mrml.volumes import newVolume

LARGE = (512, 512, 200)
REPEATS = 5
PATIENCE = 60  # seconds
PHANTOM = breast_phantom(3)
TO_RAS = np.array([-1, -1, 1])
CENTRE = centreOf(Volume.of(PHANTOM.truth)) * TO_RAS


def timed(action, done=lambda: True):
    """From the action until `done` and the views' drawing: seconds, CPU seconds, and a 1 ms timer's longest wait."""
    cpu = time.process_time()
    ticks, timer, loop = [time.perf_counter()], qt.QTimer(), qt.QEventLoop()

    def tick():
        ticks.append(time.perf_counter())
        if done() or ticks[-1] - ticks[0] > PATIENCE:
            loop.quit()

    timer.connect("timeout()", tick)
    action()
    timer.start(1)
    loop.exec()
    timer.stop()
    assert done(), "waited in vain"
    timer.disconnect("timeout()", tick)
    for name in slicer.app.layoutManager().sliceViewNames():
        slicer.app.layoutManager().sliceWidget(name).sliceView().forceRender()
    return time.perf_counter() - ticks[0], time.process_time() - cpu, np.diff(ticks).max()


def report(name, runs):
    """Ratios are of CPU time, all threads together, which other programs disturb least."""
    seconds, cpu, stall = np.median(runs, axis=0)
    print(f"| {name:48}{seconds:6.2f} s, CPU {cpu:5.2f} s, longest stall {1000 * stall:5.0f} ms")
    return cpu


def resampled(image, size):
    """With fresh noise, so that its file is as hard to compress as a scan's."""
    spacing = np.multiply(image.GetSpacing(), image.GetSize()) / size
    image = sitk.Resample(image, size, sitk.Transform(), sitk.sitkLinear, image.GetOrigin(), spacing.tolist())
    return sitk.Cast(sitk.AdditiveGaussianNoise(image, 4, seed=1), sitk.sitkInt16)


def outlined(form, action):
    before = form.preview.outline
    return timed(action, lambda: form.preview.outline is not before and form.ui.acceptButton.enabled)


def edge_of(outline, number):
    """A place just inside the outline, at another side each time."""
    mask = outline.lesion()
    points = mask.grid.world_points(np.argwhere(mask.array)) * TO_RAS
    points = points[np.abs(points[:, 2] - CENTRE[2]) < 0.6]
    return points[(points[:, :2] @ [np.cos(number), np.sin(number)]).argmax()]


def time_outlines():
    image = Volume.of(resampled(PHANTOM.images[0], LARGE))
    volume = newVolume(slicer.mrmlScene, "Large", image, None)
    showVolume(volume, fit=True)
    panel = open_panel()
    look_at(CENTRE)
    report("first click after Slicer's start", [outlined(panel, lambda: dab(CENTRE + RIM))])
    runs = {name: [] for name in ("engine", "paint", "click", "correction", "accept", "refine")}
    for number in range(REPEATS):
        press("Shift+E")
        press("N")
        runs["paint"].append(timed(lambda: dab(CENTRE + RIM)))
        press("Shift+E")
        panel.preview.reset()
        settle(panel)
        runs["click"].append(outlined(panel, lambda: dab(CENTRE + RIM)))
        seeds, start, cpu = panel.preview.outline.seeds, time.perf_counter(), time.process_time()
        assert lst.segment(image, seeds).crop_mask
        runs["engine"].append((time.perf_counter() - start, time.process_time() - cpu, 0))
        press("N")
        runs["correction"].append(outlined(panel, lambda number=number: dab(edge_of(panel.preview.outline, number))))
        runs["accept"].append(timed(lambda: press("K"), lambda: not panel.workspace.report.job))
        runs["refine"].append(timed(lambda: press("I"), lambda: not panel.workspace.job))
        press("D")
    engine = report("the engine alone, from that click", runs["engine"])
    report("panel: a dab that starts no outline", runs["paint"])
    click = report("panel: a click", runs["click"])
    for name in ("correction", "accept", "refine"):
        report(f"panel: {name}", runs[name])
    print(f"| panel / engine: {click / engine:.2f}x")
    print(f"| effect / engine: {report('effect: Initialize', time_effect(volume)) / engine:.2f}x")


def time_effect(volume):
    slicer.util.selectModule("SegmentEditor")
    editor, runs = slicer.util.getModuleWidget("SegmentEditor").editor, []
    editor.setSegmentationNode(slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode"))
    editor.setSourceVolumeNode(volume)
    slicer.util.findChild(editor, "AddSegmentButton").click()
    editor.setActiveEffectByName("Paint")
    look_at(CENTRE)
    dab(CENTRE + RIM)
    editor.setActiveEffectByName("Lesion self-train")
    options = editor.activeEffect().self().options
    for _ in range(REPEATS):
        settle(options)
        runs.append(outlined(options, options.ui.startButton.click))
        options.ui.cancelButton.click()
    return runs


def write_patients(folder, size):
    paths = [folder / "P0" / f"{name}.nii.gz" for name in ("pre", "post1", "post2")]
    paths[0].parent.mkdir(parents=True)
    for path, phase in zip(paths, PHANTOM.phases, strict=True):
        sitk.WriteImage(resampled(phase, size), path)
        for number in range(1, REPEATS + 1):
            (folder / f"P{number}").mkdir(exist_ok=True)
            (folder / f"P{number}" / path.name).hardlink_to(path)
    return paths


def time_save_and_next(size):
    """The user paints for as long as reading ahead takes."""
    panel, ours, slicers = open_panel(), [], []
    with tempfile.TemporaryDirectory() as root:
        paths = write_patients(Path(root, "cohort"), size)
        open_cohort(panel, Path(root, "cohort"))
        for number in range(1, REPEATS + 1):
            look_at(CENTRE)
            dab(CENTRE + RIM)
            settle(panel)

            def is_ready(name=f"P{number}"):
                case = panel.workspace.chosen
                return case and case.name == name and panel.ui.editor.segmentationNode() is case.seeds

            ours.append(timed(lambda: press("Ctrl+Return"), is_ready))
            settle(panel)
        close_cohort(panel)
        slicer.util.selectModule("Data")
        for _ in range(REPEATS):
            slicer.mrmlScene.Clear()
            pause()
            slicers.append(timed(lambda: [slicer.util.loadVolume(str(path)) for path in paths]))
    name = "x".join(map(str, size))
    ratio = report(f"Save and next, 3 phases of {name}", ours) / report("Slicer loading those files", slicers)
    print(f"| Save and next / Slicer loading: {ratio:.2f}x")


try:
    ensurePackages(forWorklist=True, evenInTests=True)
    slicer.util.mainWindow().resize(1440, 900)
    slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
    works = {
        "outline": time_outlines,
        "small": lambda: time_save_and_next(PHANTOM.truth.GetSize()),
        "large": lambda: time_save_and_next((448, 448, 160)),
    }
    for name in sys.argv[1:] or works:
        works[name]()
        slicer.mrmlScene.Clear()
        while yieldToWorkers(1):
            pass
finally:
    slicer.util.exit()
