"""A real MRML scene from slicer-core, and a small, plain case in it. These tests are about placing, not accuracy."""

import pytest

slicer = pytest.importorskip("slicer", reason="slicer-core is not installed")

import vtk  # noqa: E402

from LesionSelfTrainLib.scene.storage import prepareSeeds  # noqa: E402
from LesionSelfTrainLib.scene.workspace import Workspace  # noqa: E402

from .stage import Stage  # noqa: E402


@pytest.fixture
def scene(tmp_path):
    """Fails the test if VTK logs an error or a warning."""
    scene, application = slicer.vtkMRMLScene(), slicer.vtkSlicerApplicationLogic()
    cache, transfers = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
    cache.SetRemoteCacheDirectory(str(tmp_path))
    transfers.SetCacheManager(cache)
    scene.SetCacheManager(cache)
    scene.SetDataIOManager(transfers)
    application.SetMRMLScene(scene)
    logics = {
        "Colors": slicer.vtkSlicerColorLogic(),
        "Volumes": slicer.vtkSlicerVolumesLogic(),
        "Segmentations": slicer.vtkSlicerSegmentationsModuleLogic(),
        "Markups": slicer.vtkSlicerMarkupsLogic(),
        "Sequences": slicer.vtkSlicerSequencesLogic(),
    }
    for name, logic in logics.items():
        application.SetModuleLogic(name, logic)
        logic.SetMRMLApplicationLogic(application)
        logic.SetMRMLScene(scene)
    scene.application = application
    log = vtk.vtkStringOutputWindow()
    vtk.vtkOutputWindow.SetInstance(log)
    yield scene
    vtk.vtkOutputWindow.SetInstance(None)
    assert not log.GetOutput()


@pytest.fixture
def stage(scene):
    return Stage(scene)


@pytest.fixture
def workspace(stage):
    """With the volume chosen and both kinds of strokes painted."""
    workspace = Workspace(stage.scene)
    workspace.choose(stage.volume())
    prepareSeeds(workspace.case)
    stage.paint(workspace.case.seeds)
    yield workspace
    workspace.reset()
