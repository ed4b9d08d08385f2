"""What a user does in the real application, and what they see."""

import os
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import numpy as np
import qt
import slicer

SCREENSHOTS = os.environ.get("LESION_SELF_TRAIN_SCREENSHOTS")  # the folder to save them in, if any


def pause(seconds=0.25):
    """Let the event loop run, as it does between a user's actions."""
    loop = qt.QEventLoop()
    qt.QTimer.singleShot(round(1000 * seconds), loop.quit)
    getattr(loop, "exec")()  # noqa: B009


def wait_until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        pause(0.02)


def settle(form):
    """Wait until the panel or effect has shown all its work."""
    from LesionSelfTrainLib.scene.jobs import yieldToWorkers

    pause(0.15)
    wait_until(lambda: not yieldToWorkers(0) and form.ui.progressPage.isHidden())
    pause(0.03)


@contextmanager
def slow_worker():
    """Jobs started meanwhile stay unfinished, however quick the machine."""
    from LesionSelfTrainLib.scene.jobs import Job

    release = Event()
    Job(lambda progress: release.wait())
    try:
        yield
    finally:
        release.set()


def open_panel():
    slicer.util.selectModule("LesionSelfTrain")
    panel = slicer.util.getModuleWidget("LesionSelfTrain").panel
    settle(panel)
    return panel


def click(form, name):
    button = getattr(form.ui, name)
    assert button.enabled, f"{name}: {button.toolTip}"
    button.click()
    settle(form)


def press(keys, view="Red"):
    """Keys such as "Shift+J", delivered to a view as the window system would, so that shortcuts see them."""
    *modifiers, key = keys.split("+")
    held = sum({"Shift": qt.Qt.ShiftModifier, "Ctrl": qt.Qt.ControlModifier}[name] for name in modifiers)
    target = slicer.app.layoutManager().sliceWidget(view).sliceView().VTKWidget()
    qt.QApplication.setActiveWindow(slicer.util.mainWindow())
    target.setFocus()
    text = key.lower() if len(key) == 1 else ""
    qt.QApplication.sendEvent(target, qt.QKeyEvent(qt.QEvent.KeyPress, getattr(qt.Qt, f"Key_{key}"), held, text))


def look_at(centre, width=110):
    slicer.modules.markups.logic().JumpSlicesToLocation(*centre, True)
    for name in slicer.app.layoutManager().sliceViewNames():
        node = slicer.app.layoutManager().sliceWidget(name).mrmlSliceNode()
        across, down, deep = node.GetFieldOfView()
        node.SetFieldOfView(width, width * down / across, deep)
    pause(0.05)


def pixel_of(position, view="Red"):
    to_world = slicer.util.arrayFromVTKMatrix(slicer.app.layoutManager().sliceWidget(view).mrmlSliceNode().GetXYToRAS())
    return np.linalg.solve(to_world, [*position, 1])[:2].round().astype(int).tolist()


def hover(position, view="Red"):
    interactor = slicer.app.layoutManager().sliceWidget(view).sliceView().interactorObserver().GetInteractor()
    interactor.SetEventPosition(*pixel_of(position, view))
    interactor.MouseMoveEvent()


def drag(start, end, view="Red"):
    """Drag the mouse between two RAS positions."""
    hover(start, view)
    widget = slicer.app.layoutManager().sliceWidget(view)
    slicer.util.clickAndDrag(widget, start=pixel_of(start, view), end=pixel_of(end, view), steps=6)


def dab(position, view="Red"):
    """One click."""
    drag(position, position, view)


def centre_of_view(view="Red"):
    return slicer.util.arrayFromVTKMatrix(slicer.app.layoutManager().sliceWidget(view).mrmlSliceNode().GetSliceToRAS())[
        :3, 3
    ]


def is_in_view(control):
    """Whether all of it shows with no scrolling."""
    return control.visibleRegion().boundingRect().size() == control.size


def scroll_to(control):
    area = control
    while not area.inherits("QScrollArea"):
        area = area.parentWidget()
    pause(0.05)
    area.ensureWidgetVisible(control)


def answer_dialog(answer):
    """Call `answer` with the next modal dialog."""

    def look():
        dialog = qt.QApplication.activeModalWidget()
        answer(dialog) if dialog else qt.QTimer.singleShot(50, look)

    qt.QTimer.singleShot(50, look)


def voxels(segmentation, segment_id, volume):
    return slicer.util.arrayFromSegmentBinaryLabelmap(segmentation, segment_id, volume) > 0


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def screenshot(name):
    if SCREENSHOTS:
        pause()
        slicer.util.forceRenderAllViews()
        slicer.util.mainWindow().grab().save(str(Path(SCREENSHOTS, f"{name}.png")))
