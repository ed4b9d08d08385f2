"""What Slicer is given at its start: the effect, the sample, and a clean-up for opened scenes."""

from pathlib import Path

import slicer
from slicer.i18n import tr as _

from . import RESOURCES

_EFFECT_SOURCE = Path(__file__).parent / "LesionSelfTrainEffect" / "LesionSelfTrainEffect.py"


def newEffect() -> "slicer.qSlicerSegmentEditorScriptedEffect":
    from qSlicerSegmentationsEditorEffectsPythonQt import qSlicerSegmentEditorScriptedEffect

    effect = qSlicerSegmentEditorScriptedEffect(None)
    effect.setPythonSource(_EFFECT_SOURCE.as_posix())
    return effect


def registerEffect() -> None:
    newEffect().self().register()


def registerSample() -> None:
    from SampleData import SampleDataLogic

    SampleDataLogic.registerCustomSampleDataSource(
        category=_("Lesion Self-Train"),
        sampleName="BreastPhantom",
        uris="",
        thumbnailFileName=str(RESOURCES / "Icons" / "BreastPhantom.png"),
        customDownloader=_showSample,
    )


def registerCleanUp() -> None:
    # An import may be part of a longer batch, and its items appear only when that ends.
    slicer.mrmlScene.AddObserver(slicer.mrmlScene.EndBatchProcessEvent, _cleanUp)


def _cleanUp(scene: slicer.vtkMRMLScene, event: object) -> None:
    from ..scene.mrml.leftovers import dropLeftovers

    dropLeftovers(scene)


def _showSample(source: object) -> None:
    """The phantom is computed, not downloaded."""
    from lesion_self_train.measure.lesions import measure_lesions

    from ..scene.mrml.geometry import worldPosition
    from ..scene.sample import loadSample
    from .views import jumpTo, showVolume

    if not slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSegmentationNode"):
        # The Segment Editor opens on the scene's first segmentation, which must not be the hidden truth.
        slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    with slicer.util.WaitCursor():
        sample = loadSample(slicer.mrmlScene)
    showVolume(sample.volume, fit=True)
    jumpTo(worldPosition(measure_lesions(sample.phantom.truth, sample.phantom.truth)[0].centre, None), centred=False)
