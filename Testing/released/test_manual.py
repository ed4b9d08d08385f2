"""Every program in a released manual still runs. Those that need Slicer itself are in Testing/application."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.cli.main import main

MANUAL = Path(__file__).with_name("manual-0.1.0.txt").read_text("utf-8")
PAGES = {
    name: re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    for name, text in re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE)
}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_command(line):
    """As a shell would, but in this process, which saves seconds on each line."""
    program, *words = shlex.split(line)
    expanded = [str(path) for word in words for path in (sorted(Path().glob(word)) if "*" in word else [word])]
    assert (program, main(expanded)) == ("lesion-self-train", 0), line


def run_on_dask(block):
    """The manual's scheduler has a fixed port; the test starts its own on a free one."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        run_command(block.splitlines()[-1].replace("tcp://127.0.0.1:8786", cluster.scheduler_address))


def run_page(name):
    """Runs the blocks in order, and gives the Python names that they left."""
    names = {}
    for language, block in PAGES[name]:
        if language == "python":
            exec(block, names)
        elif language == "csv":
            Path("cases.csv").write_text(block, "utf-8")
        elif block.startswith("dask"):
            run_on_dask(block)
        else:
            for line in block.splitlines():
                run_command(line)
    return names


def dice(result, truth):
    return lst.score(*(mask if isinstance(mask, sitk.Image) else sitk.ReadImage(mask) for mask in (result, truth))).dice


def test_the_readme(capsys):
    run_command("lesion-self-train demo")
    assert "Dice" in capsys.readouterr().out
    assert Path("demo.png").is_file()


def test_the_command_line():
    names = run_page("command-line")
    for result in ("a.seg.nrrd", "by-model/a.seg.nrrd", "on-dask/a.seg.nrrd", "results/Müller.seg.nrrd"):
        assert dice(result, "cases/a/truth.nrrd") > 0.6, result
    assert dice("b.nii.gz", "cases/b/truth.nrrd") > 0.7
    assert names["model"].method == "impst"


def test_the_method():
    names = run_page("method")
    assert dice(names["result"].mask, names["patient"].truth) > 0.7
    assert 0 < names["tighter"].crop_mask.array.sum() <= names["result"].crop_mask.array.sum()
    assert list(names["maps"]) == ["contrast", "entropy"]


def test_the_models(capsys):
    names = run_page("models")
    assert float(capsys.readouterr().out) > 0.7
    assert dice(names["result"].mask, names["new"].truth) > 0.7
    assert names["model"].rounds


def write_small_case(folder, seed):
    """The manual's collections are not ours to ship, so discs stand in for them."""
    random = np.random.default_rng(seed)
    radius = np.hypot(*np.indices((24, 24)) - 12)
    truth = radius < 6 + seed % 2
    arrays = {"image": random.normal(60 + 100 * truth, 8), "truth": truth, "roi": radius >= 0}
    folder.mkdir(parents=True)
    for name, array in (arrays | {"strokes-one-slice": (radius < 3) + 2 * (radius.round() == 10)}).items():
        sitk.WriteImage(sitk.GetImageFromArray(array.astype(np.uint8)), folder / f"{name}.nrrd")


def test_the_study():
    for collection in set(re.findall(r"CASES/\S+", MANUAL)):
        for seed in range(5 if collection.endswith("breast-mri-2d") else 2):
            write_small_case(Path(collection, f"case {seed}"), seed)
    run_page("study")
    assert "fuzzy-connectedness" in Path("comparison/scores.csv").read_text("utf-8")
