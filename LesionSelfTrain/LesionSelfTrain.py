"""The Slicer module. Slicer runs this file at every start, so whatever is slow to import is imported at first use."""

from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleLogic,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

from LesionSelfTrainLib.gui.install import ensurePackages
from LesionSelfTrainLib.gui.registration import registerCleanUp, registerEffect, registerSample


class LesionSelfTrain(ScriptedLoadableModule):
    def __init__(self, parent: slicer.qSlicerScriptedLoadableModule) -> None:
        super().__init__(parent)
        parent.title = _("Lesion Self-Train")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Segmentation")]
        parent.dependencies = ["Markups", "Plots", "SampleData", "SegmentEditor", "Sequences", "Tables"]
        parent.contributors = ["The LesionSelfTrain contributors"]
        parent.helpText = _(
            "Click on a lesion, and its outline appears. Correct it with further dabs; Accept keeps and measures it. "
            "Cohort takes you through a folder of patients. Sample Data has a breast MRI phantom to try it on. "
            "For research only; this is not a medical device."
        )
        parent.acknowledgementText = _("IMPST was published by Azmi, Norozi, Anbiaee, Salehi and Amirzadi.")
        slicer.app.connect("startupCompleted()", registerEffect)
        slicer.app.connect("startupCompleted()", registerSample)
        slicer.app.connect("startupCompleted()", registerCleanUp)


class LesionSelfTrainWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        from LesionSelfTrainLib.gui.panel import Panel

        super().setup()
        self.logic = LesionSelfTrainLogic()
        self.panel = Panel(slicer.mrmlScene)
        self.layout.addWidget(self.panel.widget)
        if self.parent.isEntered:  # after Reload
            self.enter()

    def enter(self) -> None:
        self.panel.enter()

    def exit(self) -> None:
        self.panel.exit()

    def cleanup(self) -> None:
        self.panel.cleanup()


class LesionSelfTrainLogic(ScriptedLoadableModuleLogic):
    """For scripts; it needs no panel. `LesionSelfTrainLib.scene.scripting` describes the arguments."""

    def segment(self, *arguments: Any, **options: Any) -> tuple[slicer.vtkMRMLSegmentationNode, str]:
        """`segment(volume, strokes, lesionId, backgroundId, box=None, ...)` gives a segmentation and a segment ID."""
        from LesionSelfTrainLib.scene.scripting import segment

        ensurePackages()
        return segment(*arguments, **options)

    def measure(self, *arguments: Any, **options: Any) -> slicer.vtkMRMLTableNode:
        """`measure(volume, segmentation, segmentIds=None)` gives a table of the lesions."""
        from LesionSelfTrainLib.scene.scripting import measure

        return measure(*arguments, **options)


class LesionSelfTrainTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear()

    def runTest(self) -> None:
        self.setUp()
        self.test_phantom()

    def test_phantom(self) -> None:
        """One slice's strokes give the phantom's lesion."""
        from LesionSelfTrainLib.scene.sample import TRUTH, loadSample, paintSample

        ensurePackages(evenInTests=True)
        sample = loadSample(slicer.mrmlScene)
        lesions, lesionId = LesionSelfTrainLogic().segment(sample.volume, *paintSample(sample))
        found = slicer.util.arrayFromSegmentBinaryLabelmap(lesions, lesionId, sample.volume) > 0
        truth = slicer.util.arrayFromSegmentBinaryLabelmap(sample.truth, TRUTH, sample.volume) > 0
        dice, volumeRatio = 2 * (found & truth).sum() / (found.sum() + truth.sum()), found.sum() / truth.sum()
        self.delayDisplay(f"Dice {dice:.2f}, {volumeRatio:.0%} of the true volume")
        assert dice > 0.8
        assert 0.7 < volumeRatio < 1.3
