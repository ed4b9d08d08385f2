"""docs/tutorial.md, click by click. Utilities/make_screenshots.py keeps the pictures."""

import numpy as np
import slicer
from panel_state import cells, expand
from user import centre_of_view, click, dice, drag, look_at, open_panel, screenshot, scroll_to, settle, voxels

CLICK = (-7.5, 0), (-7.5, 0)  # a drag's ends, in mm to the right and front of the lesion's centre


def load_sample():
    """The views meet in the lesion, and the user zooms in on it."""
    slicer.util.setDataProbeVisible(False)  # these two would push the end of the panel out of the pictures
    slicer.util.setStatusBarVisible(False)
    slicer.util.selectModule("SampleData")
    slicer.util.findChild(slicer.util.getModuleWidget("SampleData").parent, "BreastPhantomPushButton").click()
    slicer.modules.sequences.toolBar().hide()
    centre = np.array([centre_of_view(view)[axis] for axis, view in enumerate(("Yellow", "Green", "Red"))])
    look_at(centre, width=85)
    return centre


def paint(centre, ends):
    drag(*(np.add(centre, (*end, 0)) for end in ends))
    view = slicer.app.layoutManager().sliceWidget("Red").sliceView()
    view.interactorObserver().GetInteractor().LeaveEvent()  # the pointer goes to the panel, and the brush with it


def furthest_excess(panel, centre):
    """Where the outline most plainly takes too much on the red view's slice."""
    volume, grid = panel.workspace.case.volume, panel.workspace.images().leading.grid
    truth = voxels(slicer.util.getNode("BreastPhantom*truth"), "Truth", volume)
    excess = voxels(panel.preview.overlay.segmentation, "1", volume) & ~truth
    offsets = grid.world_points(np.argwhere(excess)) * (-1, -1, 1) - centre
    offsets = offsets[np.abs(offsets[:, 2]) <= grid.spacing[0] / 2, :2]
    return offsets[np.linalg.norm(offsets, axis=1).argmax()]


def show_in_3d(form):
    click(form, "show3DButton")
    view = slicer.app.layoutManager().threeDWidget(0)
    view.mrmlViewNode().SetBoxVisible(False)
    view.mrmlViewNode().SetAxisLabelsVisible(False)
    view.threeDView().forceRender()
    view.threeDController().resetFocalPoint()
    view.threeDView().cameraNode().GetCamera().Dolly(2.5)
    view.threeDView().cameraNode().ResetClippingRange()


def check_the_tutorial_in_the_module():
    centre = load_sample()
    panel = open_panel()
    expand(panel, None)
    paint(centre, CLICK)
    settle(panel)
    show_in_3d(panel)
    screenshot("preview")
    first = panel.ui.statusLabel.text
    assert first.startswith("Preview: 1 lesion")

    click(panel, "backgroundButton")
    paint(centre, [furthest_excess(panel, centre)] * 2)
    settle(panel)
    screenshot("correction")
    assert panel.ui.statusLabel.text != first
    click(panel, "undoButton")
    assert panel.ui.statusLabel.text == first

    click(panel, "acceptButton")
    assert panel.workspace.case.lesions.GetSegmentation().ContainsRepresentation("Closed surface")
    expand(panel, "inspectSection")
    click(panel, "kineticsCheckBox")
    click(panel, "enhancementButton")
    screenshot("measurements")
    assert float(cells(panel.workspace.case.table)["Wash-out (%)"]) > 0

    click(panel, "kineticsCheckBox")
    expand(panel, "compareSection")
    panel.ui.referenceSelector.setCurrentNode(slicer.util.getNode("BreastPhantom*truth"))
    panel.ui.referenceSelector.setCurrentSegmentID("Truth")
    click(panel, "compareButton")
    scroll_to(panel.ui.scoreTable)
    screenshot("comparison")
    assert float(cells(panel.ui.scoreTable.mrmlTableNode())["Value"]) > 0.75
    expand(panel, None)
    click(panel, "show3DButton")


def check_the_tutorial_in_the_segment_editor():
    centre = load_sample()
    truth = slicer.util.getNode("BreastPhantom*truth")
    slicer.util.selectModule("SegmentEditor")
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    node, volume = editor.segmentationNode(), editor.sourceVolumeNode()
    assert node is not truth
    slicer.util.findChild(editor, "AddSegmentButton").click()
    editor.setActiveEffectByName("Paint")
    paint(centre, CLICK)
    editor.setActiveEffectByName("Lesion self-train")
    options = editor.activeEffect().self().options
    settle(options)
    click(options, "startButton")
    screenshot("effect")
    click(options, "acceptButton")
    assert dice(voxels(node, node.GetSegmentation().GetNthSegmentID(0), volume), voxels(truth, "Truth", volume)) > 0.7
