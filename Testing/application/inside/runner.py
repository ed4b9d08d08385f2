"""Runs inside Slicer: `runner.py REPORT MODULE.CHECK...`. A check also fails on a logged error or a leaked node."""

import gc
import json
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

import slicer
import vtk

sys.path.insert(0, str(Path(__file__).parent))
LOADED_AT_START = set(sys.modules)

from user import pause  # noqa: E402

SERIOUS = ("Warning", "Error", "Critical", "Fatal")
NOT_OURS = (  # each is also logged without this module
    "XCB error",  # with no window manager, dialogs cannot get the focus
    "updateAllSegmentsFromMRML",  # on closing any scene with two segmentations
)


def complaints(log, since):
    rows = (row for row in range(since, log.logEntryCount()) if log.data(log.index(row, 2)) in SERIOUS)
    return [text for text in map(log.logEntryDescription, rows) if not any(known in text for known in NOT_OURS)]


def watched_nodes():
    """Weak references to the nodes that closing the scene must free."""
    kinds = ("Volume", "Segmentation", "Sequence", "MarkupsROI", "Table", "PlotChart", "ScriptedModule")
    nodes = [node for kind in kinds for node in slicer.util.getNodesByClass(f"vtkMRML{kind}Node")]
    references = {node: vtk.vtkWeakReference() for node in nodes if not node.GetSingletonTag()}
    for node, reference in references.items():
        reference.Set(node)
    return list(references.values())


def run(check):
    module, function = check.split(".")
    log = slicer.app.errorLogModel()
    since, failures = log.logEntryCount(), []
    slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
    try:
        getattr(import_module(module), function)()
    except Exception:
        failures.append(traceback.format_exc())
    watched = watched_nodes()
    slicer.mrmlScene.Clear()
    pause(0.15)
    gc.collect()
    failures += [f"Logged: {text}" for text in complaints(log, since)]
    failures += [f"Leaked: {reference.Get().GetName()}" for reference in watched if reference.Get()]
    return "\n".join(failures)


def main():
    report, outcomes = Path(sys.argv[1]), {}
    try:
        slicer.loadedAtStart = LOADED_AT_START
        slicer.util.mainWindow().resize(1440, 900)
        slicer.util.setPythonConsoleVisible(False)
        import_module("LesionSelfTrainLib.gui.install").ensurePackages(forWorklist=True, evenInTests=True)
        for check in sys.argv[2:]:
            start = time.monotonic()
            outcomes[check] = run(check)
            print(f"{check}: {time.monotonic() - start:.1f} s")
            report.write_text(json.dumps(outcomes), "utf-8")
        print("All checks have run")
    finally:
        slicer.util.exit()


main()
