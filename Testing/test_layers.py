"""Imports point one way, from gui to scene to engine, and each layer keeps to its libraries."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "LesionSelfTrain"

BUNDLED = {"numpy", "scipy", "SimpleITK"}
ENGINE = {"engine", *BUNDLED, "sklearn", "skimage", "joblib", "threadpoolctl"}  # scikit-learn brings the last two
FILES = {"files", *ENGINE, "PIL", "pydicom"}
SCENE = {"scene", "engine", *BUNDLED, "slicer", "vtk", "vtkmodules"}
SLICER_APPLICATION = {"qt", "ctk", "packaging", "SampleData", "SegmentEditorEffects"}
MAY_IMPORT = {
    "engine": ENGINE,
    "files": FILES,
    "cli": {"cli", *FILES, "matplotlib", "tqdm", "distributed"},
    "scene": SCENE,
    "gui": {"gui", *SCENE, *SLICER_APPLICATION, "qSlicerSegmentationsEditorEffectsPythonQt"},
}
LAYER_OF = {  # the first that fits
    "lesion_self_train.cli": "cli",
    "lesion_self_train.__main__": "cli",
    "lesion_self_train.files": "files",
    "lesion_self_train": "engine",
    "LesionSelfTrainLib.scene": "scene",
    "LesionSelfTrainLib": "gui",
    "LesionSelfTrain": "gui",
}


def layer_of(module):
    """The layer of one of our modules, or else the library's name."""
    ours = (layer for package, layer in LAYER_OF.items() if f"{module}.".startswith(f"{package}."))
    return next(ours, module.partition(".")[0])


def imports_of(path):
    package = ".".join(path.relative_to(SOURCE).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_what_it_may(layer):
    modules = {path: ".".join(path.relative_to(SOURCE).with_suffix("").parts) for path in SOURCE.rglob("*.py")}
    paths = [path for path, module in modules.items() if layer_of(module) == layer]
    allowed = MAY_IMPORT[layer] | sys.stdlib_module_names
    assert paths
    assert [(modules[path], name) for path in paths for name in imports_of(path) if layer_of(name) not in allowed] == []


def libraries_loaded_by(code):
    script = f"import sys\nbefore = set(sys.modules)\n{code}\nprint(*set(sys.modules) - before, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", script], cwd=SOURCE, capture_output=True, text=True, check=True)
    return {name.partition(".")[0] for name in run.stderr.split()} - sys.stdlib_module_names


def test_help_and_settings_load_no_library():
    code = """
import contextlib, lesion_self_train.cli.main, lesion_self_train.features.names, lesion_self_train.settings
with contextlib.suppress(SystemExit):
    lesion_self_train.cli.main.main(["--help"])
"""
    assert libraries_loaded_by(code) == {"lesion_self_train"}


def test_the_sample_data_and_measures_need_only_what_slicer_bundles():
    loaded = libraries_loaded_by("import lesion_self_train.measure.lesions, lesion_self_train.phantom")
    assert loaded >= BUNDLED
    assert not loaded & {"sklearn", "skimage", "joblib", "threadpoolctl", "matplotlib", "tqdm"}
