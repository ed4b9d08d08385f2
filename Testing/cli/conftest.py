"""Tiny patients on disk, and two ways to run the command."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train.cli.main import main


def tiny_case(seed=0):
    """A bright ball whose size follows from the seed, with its strokes, box and truth."""
    z, y, x = np.ogrid[:12, :28, :32]
    truth = (2 * (z - 6)) ** 2 + (y - 13) ** 2 + (x - 17) ** 2 < (6 + seed % 3) ** 2
    image = np.random.default_rng(seed).normal(60 + 130 * truth, 8).clip(0, 255)
    strokes, roi = np.zeros((2, *truth.shape))
    strokes[6, 12:14, 14:21] = 1
    strokes[6, [3, 23], 8:27] = 2
    roi[1:, 2:25, 5:30] = 1
    images = {}
    for name, array in {"image": image, "strokes": strokes, "roi": roi, "truth": truth}.items():
        images[name] = sitk.GetImageFromArray(array.astype(np.uint8))
        images[name].SetSpacing((1, 1, 2))
        images[name].SetOrigin((-40, 10, 100))
    return SimpleNamespace(**images)


@pytest.fixture
def case():
    return tiny_case()


@pytest.fixture(scope="session")
def write_case():
    """Fill a folder with image.nrrd, strokes.nrrd, roi.nrrd and truth.nrrd, or with some of them."""

    def write(folder, seed=0, only=("image", "strokes", "roi", "truth")):
        folder.mkdir(parents=True, exist_ok=True)
        images = vars(tiny_case(seed))
        for name in only:
            sitk.WriteImage(images[name], folder / f"{name}.nrrd")
        return folder

    return write


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def command():
    """The words that start the command as a process of its own."""
    return [sys.executable, "-m", "lesion_self_train"]


@pytest.fixture
def shell(command):
    """Run the command as a user does. Starting Python takes seconds, so most tests use `cli`."""

    def run(*words):
        done = subprocess.run([*command, *map(str, words)], capture_output=True, text=True, timeout=300, check=False)
        return SimpleNamespace(code=done.returncode, out=done.stdout, err=done.stderr)

    return run


@pytest.fixture
def cli(capfd):
    """Run the command in this process."""

    def run(*words):
        capfd.readouterr()
        code = main([str(word) for word in words])
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def refusal(cli, tmp_path):
    """Run a command that must fail with one sentence of cause and cure, and change no file. Returns the sentence."""

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.name != ".lock"}

    def run(*words):
        before = files()
        done = cli(*words)
        assert (done.code, done.out) == (1, "")
        assert done.err.count("\n") == 1
        assert "; " in done.err
        assert files() == before
        return done.err

    return run


@pytest.fixture(scope="session")
def dice():
    """Between two masks or mask files, in world space."""

    def overlap(found, truth):
        found, truth = (mask if isinstance(mask, sitk.Image) else sitk.ReadImage(mask) for mask in (found, truth))
        found = sitk.Resample(found, truth, interpolator=sitk.sitkNearestNeighbor)
        found, truth = sitk.GetArrayFromImage(found) > 0, sitk.GetArrayFromImage(truth) > 0
        return 2 * (found & truth).sum() / (found.sum() + truth.sum())

    return overlap
