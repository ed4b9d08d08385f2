"""Imports point one way, from gui to scene to engine, and each layer keeps to its libraries."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "LesionSelfTrain"

BUNDLED = {"numpy", "scipy", "SimpleITK"}
ENGINE = {"engine", *BUNDLED, "sklearn", "skimage", "joblib", "threadpoolctl"}  # scikit-learn brings the last two
FILES = {"files", *ENGINE, "PIL", "pydicom", "nibabel", "tifffile", "imagecodecs"}
SCENE = {"scene", "engine", "files", *BUNDLED, "slicer", "vtk", "vtkmodules"}
SLICER_APPLICATION = {"qt", "ctk", "packaging", "SampleData", "SegmentEditorEffects"}
MAY_IMPORT = {
    "engine": ENGINE,
    "training": {"training", *ENGINE, "torch", "tqdm"},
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
MODULES = {".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in SOURCE.rglob("*.py")}
TRAINING = {module.removesuffix(".__init__") for module in MODULES if module.endswith(".training.__init__")}


def is_in(module, package):
    return f"{module}.".startswith(f"{package}.")


def layer_of(module):
    """The layer of one of our modules, or else the library's name."""
    layer = next((layer for package, layer in LAYER_OF.items() if is_in(module, package)), module.partition(".")[0])
    return "training" if layer == "engine" and any(is_in(module, package) for package in TRAINING) else layer


def imports_of(module):
    """Each name that the module imports, and whether that happens inside a function."""
    tree = ast.parse(MODULES[module].read_text("utf-8"))
    deferred = {inner for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) for inner in ast.walk(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node in deferred) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from ((f"{source}.{alias.name}", node in deferred) for alias in node.names)


def test_each_layer_imports_only_what_it_may():
    assert {layer_of(module) for module in MODULES} | {"training"} == MAY_IMPORT.keys()
    forbidden = [
        (module, name)
        for module in MODULES
        for name, deferred in imports_of(module)
        if layer_of(name) not in MAY_IMPORT[layer_of(module)] | sys.stdlib_module_names
        and not (deferred and (layer_of(module), layer_of(name)) == ("engine", "training"))  # PyTorch is optional
    ]
    assert forbidden == []


def test_no_engine_folders_import_each_other():
    """A module at the package's top counts as a folder, so that no cycle hides by passing through one."""
    parts = {module.split(".")[1] for module in MODULES if is_in(module, "lesion_self_train")} - {"__init__"}
    imported = defaultdict(set)
    for module in MODULES:
        for name, _ in imports_of(module):
            if is_in(module, "lesion_self_train") and name.startswith("lesion_self_train."):
                part, other = module.split(".")[1], name.split(".")[1]
                imported[part] |= {other} & parts - {part}
    del imported["methods"]  # the table names every method's code, and imports it only at first use
    assert "image" in imported["crop"]
    TopologicalSorter(imported).prepare()  # raises a CycleError that lists the cycle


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


def test_the_files_that_slicer_uses_need_only_what_it_bundles():
    loaded = libraries_loaded_by("import lesion_self_train.files.cohort, lesion_self_train.files.results")
    assert loaded >= BUNDLED
    assert not loaded & {"nibabel", "tifffile", "imagecodecs", "pydicom", "matplotlib", "tqdm"}
