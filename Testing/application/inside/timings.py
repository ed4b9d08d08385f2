"""Runs inside Slicer, for benchmarks/application.py, which prints the lines that start with a bar."""

import sys
import time
from pathlib import Path

import numpy as np
import qt
import SimpleITK as sitk
import slicer

sys.path.insert(0, str(Path(__file__).parent))

from LesionSelfTrainLib.scene.segments import writeSegment
from LesionSelfTrainLib.scene.volumes import writeVolume
from user import drag, look_at, open_panel, pause, press, settle

from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import breast_phantom
from LesionSelfTrainLib.gui.install import ensurePackages
from LesionSelfTrainLib.scene.jobs import yieldToWorker

SIZE = (512, 512, 200)
REPEATS = 7


def timed(action, done):
    """The seconds from the action until `done`, and the longest that a 1 ms timer had to wait meanwhile."""
    ticks, timer, loop = [time.perf_counter()], qt.QTimer(), qt.QEventLoop()

    def tick():
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer.connect("timeout()", tick)
    action()
    timer.start(1)
    loop.exec()
    timer.stop()
    timer.disconnect("timeout()", tick)
    return ticks[-1] - ticks[0], np.diff(ticks).max()


def until_drawn(action, done):
    """Like `timed`, but until the slice views have drawn the outcome."""
    layout, start, frames = slicer.app.layoutManager(), time.perf_counter(), []
    windows = [layout.sliceWidget(name).sliceView().renderWindow() for name in layout.sliceViewNames()]
    tags = [window.AddObserver("EndEvent", lambda *event: frames.append(time.perf_counter())) for window in windows]
    _, stall = timed(action, done)
    pause()
    for window, tag in zip(windows, tags, strict=True):
        window.RemoveObserver(tag)
    return frames[-1] - start, stall


def enlarged(image, interpolator):
    spacing = np.multiply(image.GetSpacing(), image.GetSize()) / SIZE
    return Volume.of(sitk.Resample(image, SIZE, sitk.Transform(), interpolator, image.GetOrigin(), spacing.tolist()))


def positions(volume, mask):
    return volume.grid.world_points(np.argwhere(mask)) * (-1, -1, 1)


def load_patient():
    phantom = breast_phantom(3)
    volume = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode")
    writeVolume(volume, enlarged(phantom.images[0], sitk.sitkLinear), None)
    panel, strokes = open_panel(), enlarged(phantom.strokes, sitk.sitkNearestNeighbor).trimmed()
    for label, key in panel.workspace.exam.prepareStrokes().items():
        writeSegment(panel.workspace.exam.strokes, key, Volume(strokes.array == label, strokes.grid), None)
    press("B")
    centre = positions(strokes, strokes.array == 1).mean(axis=0)
    look_at(centre)
    settle(panel)
    return panel, centre


def main():
    ensurePackages(evenInTests=True)
    slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
    panel, centre = load_patient()
    ui, preview = panel.ui, panel.preview

    def segment():
        return until_drawn(ui.segmentButton.click, lambda: preview.job is None)

    def stroke(number):
        """A background stroke on the outline, at another side each time."""
        before = preview.outline
        points = positions(before.lesion(), before.lesion().array)
        points = points[np.abs(points[:, 2] - centre[2]) < 0.5]
        edge = points[(points[:, :2] @ [np.cos(number), np.sin(number)]).argmax()]
        drag(edge, edge + (edge - centre) / 3)
        times = until_drawn(lambda: None, lambda: preview.outline is not before)
        assert not np.array_equal(preview.outline.lesion().array, before.lesion().array)
        return times

    def cancel(after):
        ui.segmentButton.click()
        pause(after)
        return timed(ui.cancelButton.click, lambda: not yieldToWorker(0))[0]

    cold, first, again = segment(), [], []
    for number in range(REPEATS):
        ui.cancelButton.click()
        pause()
        first.append(segment())
        again.append(stroke(number))
    (first_time, _), (again_time, _) = np.median(first, axis=0), np.median(again, axis=0)
    print(f"| first preview after Slicer's start  {cold[0]:6.2f} s, longest stall {1000 * cold[1]:4.0f} ms")
    print(
        f"| first preview                       {first_time:6.2f} s, longest stall {1000 * np.max(first, 0)[1]:4.0f} ms"
    )
    print(
        f"| after one more stroke               {again_time:6.2f} s, longest stall {1000 * np.max(again, 0)[1]:4.0f} ms"
    )
    print(f"| first / after one more stroke: {first_time / again_time:.1f}x (needed: 2x; goal: 5x)")

    ui.cancelButton.click()
    pause()
    drag(np.add(centre, (-4, 30, 0)), np.add(centre, (4, 30, 0)))
    print(f"| one more stroke with no preview     {until_drawn(lambda: None, lambda: True)[0]:6.2f} s")
    marked = max(cancel(first_time * share) for share in (0.1, 0.4, 0.7))
    panel.workspace.options.change(scope="all")
    whole, stall = segment()
    assert preview.outline, preview.problem
    print(f"| all like them, in the whole volume  {whole:6.2f} s, longest stall {1000 * stall:4.0f} ms")
    ui.cancelButton.click()
    everywhere = max(cancel(whole * share) for share in (0.1, 0.4, 0.7))
    print(f"| from Cancel until the worker rests, at worst: {marked:.2f} s; for the whole volume {everywhere:.2f} s")


try:
    main()
finally:
    slicer.util.exit()
