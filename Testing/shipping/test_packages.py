"""The archive and CPack's package each hold the whole module, where Slicer looks for it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODULE = ROOT / "LesionSelfTrain"
NOT_FOR_SLICER = {"CMakeLists.txt", "lesion_self_train/py.typed"}
SLICER_DIR = os.environ.get("SLICER_DIR")


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    return {path.as_posix(): (folder / path).read_bytes() for path in paths}


def make_archive(folder, *options):
    command = [sys.executable, "-S", ROOT / "Utilities" / "make_archive.py", "--output", folder, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def top_folder(archive):
    shutil.unpack_archive(
        archive, archive.parent / "unpacked", **({} if archive.suffix == ".zip" else {"filter": "data"})
    )
    (top,) = (archive.parent / "unpacked").iterdir()
    return top


def assert_complete(extension, slicer):
    sources = {name: content for name, content in files_in(MODULE).items() if name not in NOT_FOR_SLICER}
    shipped = files_in(extension / "lib" / slicer / "qt-scripted-modules")
    assert shipped.keys() == sources.keys()
    assert [name for name in sources if shipped[name] != sources[name]] == []
    assert [name for name in shipped if "/" not in name] == ["LesionSelfTrain.py"]  # Slicer takes each for a module
    shared = files_in(extension / "share" / slicer)
    assert shared["LICENSE"] == (ROOT / "LICENSE").read_bytes()
    assert b"\ndescription Segment and measure lesions" in shared["LesionSelfTrain.s4ext"]


@pytest.mark.parametrize(
    ("options", "inside", "slicer"),
    [
        ("--system linux", ".", "Slicer-5.12"),
        ("--system windows --slicer 5.13.0", ".", "Slicer-5.13"),
        ("--system mac --revision 34627", "Slicer.app/Contents/Extensions-34627/LesionSelfTrain", "Slicer-5.12"),
    ],
)
def test_the_archive_is_complete(tmp_path, options, inside, slicer):
    run = make_archive(tmp_path, *options.split())
    assert run.returncode == 0, run.stderr
    assert_complete(top_folder(Path(run.stdout.strip())) / inside, slicer)


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ("--system mac", "slicer.app.revision"),
        ("--system linux --revision 34627", "--system mac"),
        ("--system linux --slicer five", "such as 5.12"),
    ],
)
def test_no_archive_is_made_that_slicer_could_not_use(tmp_path, options, cure):
    run = make_archive(tmp_path, *options.split())
    assert run.returncode == 2
    assert cure in run.stderr.splitlines()[-1]
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(not SLICER_DIR, reason="CPack needs a Slicer build tree; set SLICER_DIR")
def test_the_cpack_package_is_complete(tmp_path):
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path, f"-DSlicer_DIR={SLICER_DIR}"], check=True)
    subprocess.run(["cmake", "--build", tmp_path, "--config", "Release", "--target", "package"], check=True)
    (package,) = (*tmp_path.glob("*.tar.gz"), *tmp_path.glob("*.zip"))
    (description,) = top_folder(package).rglob("*.s4ext")
    assert_complete(description.parents[2], description.parent.name)
