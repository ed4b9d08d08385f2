"""Whole cohorts: in this process, on local workers and on a Dask cluster."""

import csv
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial
from operator import methodcaller
from pathlib import Path

import psutil
import pytest
import SimpleITK as sitk
from distributed import LocalCluster

import lesion_self_train as lst
from lesion_self_train.atomic import replacing
from lesion_self_train.cli.workers import Cores

SERIAL = ("batch", "cases", "-o", "out", "--jobs", 1)

needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")


def table(folder="out"):
    with Path(folder, "lesions.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["case"]: row for row in csv.DictReader(file)}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "case-records"}


@pytest.fixture
def cases(write_case):
    return [write_case(Path("cases", name), seed) for seed, name in enumerate("abc")]


def test_each_case_gets_a_segmentation_and_a_row(cli, cases, dice):
    done = cli(*SERIAL, "--levels", 6)
    assert (done.code, done.err) == (0, "")
    assert sorted(contents("out")) == ["a.seg.nrrd", "b.seg.nrrd", "c.seg.nrrd", "lesions.csv"]
    for folder, row in zip(cases, table().values(), strict=True):
        voxels = sitk.GetArrayFromImage(sitk.ReadImage(Path("out", row["segmentation"]))).sum()
        assert dice(Path("out", row["segmentation"]), folder / "truth.nrrd") > 0.8
        assert (row["lesions"], int(row["voxels"]), float(row["volume_mm3"])) == ("1", voxels, 2 * voxels)
        assert (row["version"], row["method"], row["levels"]) == (lst.__version__, "impst", "6")


def test_a_bad_case_is_reported_and_the_rest_go_on(cli, cases):
    Path("cases/b/image.nrrd").write_text("broken")
    done = cli(*SERIAL)
    assert done.code == 1
    assert done.err.startswith("b: ")
    assert [row["status"] for row in table().values()] == ["done", "failed", "done"]
    assert "image.nrrd is damaged" in table()["b"]["problem"]


def test_a_rerun_redoes_only_what_changed(cli, cases, write_case):
    cli(*SERIAL)
    first = contents("out")
    shutil.copytree("cases", "moved", copy_function=shutil.copy)
    assert cli("batch", "moved", *SERIAL[2:], "--threads", 2).out.startswith("0 segmented, 3 already done")
    assert contents("out") == first
    write_case(Path("cases/a"), 1, ["image"])
    Path("out/b.seg.nrrd").write_bytes(first["b.seg.nrrd"][:-20])
    assert cli(*SERIAL).out.startswith("2 segmented, 1 already done")
    assert [name for name, data in contents("out").items() if data == first[name] and name != "b.seg.nrrd"] == [
        "c.seg.nrrd"
    ]
    assert contents("out")["b.seg.nrrd"] == first["b.seg.nrrd"]
    assert cli(*SERIAL, "--levels", 6).out.startswith("3 segmented")


def test_another_patient_of_the_same_name_is_refused(cli, refusal, cases, write_case):
    cli(*SERIAL)
    write_case(Path("same names/a"), 7)
    assert "result of 'a' from another cohort" in refusal("batch", "same names", *SERIAL[2:])


def test_the_results_of_other_runs_keep_their_files_and_rows(cli, cases, write_case):
    cli(*SERIAL, "--levels", 6, "--measure")
    shutil.copy("out/c.seg.nrrd", "out/b.seg.nrrd")
    rows, files = table(), contents("out")
    write_case(Path("other names/d"))
    assert "1 segmented, 0 already done, 0 failed, 3 kept" in cli("batch", "other names", *SERIAL[2:], "--measure").out
    assert list(table()) == ["d", "a", "b", "c"]
    assert (table()["a"], table()["b"]["voxels"], table()["d"]["levels"]) == (rows["a"], rows["c"]["voxels"], "8")
    assert all(contents("out")[name] == data for name, data in files.items() if name.endswith(".nrrd"))
    assert [row[0] for row in csv.reader(contents("out")["measurements.csv"].decode().splitlines()[1:])] == [*"dabc"]


def test_a_file_that_the_batch_did_not_make_is_left_alone(cli, cases):
    Path("out").mkdir()
    shutil.copy("cases/b/truth.nrrd", "out/a.seg.nrrd")
    assert "not made by this batch" in cli(*SERIAL).err
    assert contents("out")["a.seg.nrrd"] == Path("cases/b/truth.nrrd").read_bytes()


def test_an_edited_result_is_kept_and_both_tables_follow_it(cli, cases):
    cli(*SERIAL, "--measure", "--bin-width", 5)
    image = sitk.ReadImage("out/a.seg.nrrd")  # as other tools do, this keeps the header
    image[:, :, :] = 0
    image[2:5, 2:4, 1:2] = image[20:22, 20:22, 9:10] = 1
    sitk.WriteImage(image, "out/a.seg.nrrd")
    edited = contents("out")["a.seg.nrrd"]
    done = cli(*SERIAL, "--levels", 6)
    assert (done.code, done.out.partition(";")[0]) == (0, "2 segmented, 0 already done, 1 edited, 0 failed")
    assert contents("out")["a.seg.nrrd"] == edited
    assert [table()["a"][key] for key in ("status", "voxels", "each_lesion_mm3")] == ["edited", "10", "12.0 | 8.0"]
    assert cli("measure", "out", "--bin-width", 5, "--jobs", 1, "-o", "again.csv").code == 0
    assert contents("out")["measurements.csv"] == Path("again.csv").read_bytes()


def test_a_change_behind_a_detached_header_is_noticed(cli, write_case, case):
    write_case(Path("cases/a"), only=["strokes"])
    for image in (case.image, case.image // 2):
        sitk.WriteImage(image, "cases/a/image.mhd")
        assert cli(*SERIAL).out.startswith("1 segmented")


def test_no_input_is_overwritten(refusal, cases):
    shutil.copy("cases/a/strokes.nrrd", "a.seg.nrrd")
    for manifest, row in (("list.csv", "a,cases/a/image.nrrd,a.seg.nrrd"), ("lesions.csv", "b,cases/b/image.nrrd,")):
        Path(manifest).write_text(f"case,image,seeds\n{row}")
        assert "is an input" in refusal("batch", manifest, "-o", ".", "--jobs", 1)


def test_results_inside_the_folder_of_cases_are_not_taken_for_a_case(cli, write_case):
    write_case(Path("cases/a"))
    assert [cli("batch", "cases", "-o", "cases/../cases/out").code for _ in range(2)] == [0, 0]


def test_names_stay_text(cli, cases):
    names = ["=HYPERLINK(1)", "../escape", "$(touch x)"]
    Path("list.csv").write_text(
        "case,image,roi\n" + "".join(f"{n},cases/a/image.nrrd,cases/a/roi.nrrd\n" for n in names)
    )
    assert cli("batch", "list.csv", *SERIAL[2:]).code == 0
    assert list(table()) == ["'=HYPERLINK(1)", *names[1:]]
    assert sorted(path.name for path in Path().iterdir()) == ["cases", "list.csv", "out"]
    assert all(Path("out", row["segmentation"]).is_file() for row in table().values())


def test_one_model_serves_every_case_and_a_new_one_redoes_them(cli, refusal, cases, dice):
    for teacher in ("cases/a", "cases/b"):
        cli("train", teacher, "-o", "model.json")
        assert cli(*SERIAL, "--model", "model.json").out.startswith("3 segmented")
    cli("apply", "model.json", "cases/c/image.nrrd", "--roi", "cases/c/roi.nrrd", "-o", "c.nrrd")
    assert dice("out/c.seg.nrrd", "c.nrrd") == 1
    assert table()["c"]["made_from"] == "model and box"
    assert "trained with window" in refusal(*SERIAL, "--model", "model.json", "--window", 3)


def test_an_interrupted_write_leaves_the_old_file():
    def interrupted():
        with replacing(Path("a.csv")) as partial:
            partial.write_text("ha")
            raise KeyboardInterrupt

    Path("a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert contents(".") == {"a.csv": b"old"}


@pytest.mark.parametrize(
    ("jobs", "threads", "count", "expected"),
    [(0, 0, 100, (8, 1)), (0, 0, 3, (3, 2)), (2, 0, 100, (2, 4)), (0, 4, 100, (2, 4)), (0, 16, 100, (1, 16))],
)
def test_eight_cores_are_filled_and_not_oversubscribed(jobs, threads, count, expected):
    assert Cores.shared(8, jobs, threads, count) == Cores(*expected)


def test_an_item_that_kills_its_worker_fails_alone():
    work = [partial(abs, 0), partial(os._exit, 1), partial(abs, 20)]
    outcomes = Cores(jobs=2, threads=1).finished(methodcaller("__call__"), work)
    assert sorted((work.index(item), outcome) for item, outcome in outcomes) == [(0, 0), (1, None), (2, 20)]


def test_a_scheduler_that_does_not_answer_gets_one_sentence(refusal, cases, monkeypatch):
    monkeypatch.setattr("lesion_self_train.cli.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert f"cluster at {address} failed" in refusal("batch", "cases", "-o", "out", "--scheduler", address)


@pytest.fixture
def serial(cli, write_case):
    """The files that an undisturbed serial run makes of six cases."""
    for seed in range(6):
        write_case(Path(f"cases/p{seed}"), seed)
    assert cli("batch", "cases", "-o", "serial", "--jobs", 1).code == 0
    return contents("serial")


# A test run that was started in the background would pass on its deafness to Ctrl+C.
AS_IN_A_TERMINAL = {
    "stderr": subprocess.PIPE,
    "start_new_session": True,
    "preexec_fn": partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
}


@contextmanager
def run_stuck_in_last_case(command, *options, **how):
    """That case's image is a pipe until a worker has opened it, so a kill always comes in the middle of the work."""
    image = Path("cases/p5/image.nrrd")
    real = image.rename("real.nrrd")
    os.mkfifo(image)
    run, pipe = psutil.Popen([*command, "batch", "cases", "-o", "out", *options], **how), None
    try:
        while pipe is None:
            assert run.poll() is None
            time.sleep(0.02)
            with suppress(OSError):  # nobody reads it yet
                pipe = os.open(image, os.O_WRONLY | os.O_NONBLOCK)
        real.replace(image)
        yield run
        os.close(pipe)
    finally:
        if run.poll() is None:
            run.kill()


@needs_pipes
def test_a_killed_run_resumes_to_the_same_files_as_a_serial_one(command, cli, serial):
    with run_stuck_in_last_case(command, "--jobs", "2") as run:
        for process in [run, *run.children(recursive=True)]:
            process.kill()
        run.wait()
    written = {path.name: path.read_bytes() for path in Path("out").glob("*.seg.nrrd")}
    assert len(written) in (4, 5)
    assert written.items() <= serial.items()
    assert f"{len(written)} already done, 0 failed" in cli(*SERIAL).out
    assert contents("out") == serial


@needs_pipes
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_second_run_is_refused_and_no_worker_outlives_the_first(command, cli, write_case, stop):
    write_case(Path("cases/p5"))
    write_case(Path("cases/p6"))
    with run_stuck_in_last_case(command, "--jobs", "2", **AS_IN_A_TERMINAL) as run:
        assert "in use by another batch" in cli(*SERIAL).err
        assert len(run.children()) >= 2
        (os.killpg if stop == "SIGINT" else os.kill)(run.pid, getattr(signal, stop))
        _, printed = run.communicate(timeout=60)  # it returns once every worker has let go of the stream
    if stop == "SIGINT":
        assert (run.returncode, printed) == (130, b"")
    assert cli(*SERIAL).code == 0


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="watches a process through /proc")
@pytest.mark.parametrize("starting", ["libraries", "workers"])
def test_ctrl_c_while_it_starts_ends_it_quietly(command, cases, starting):
    run = psutil.Popen([*command, *SERIAL[:-1], "2"], **AS_IN_A_TERMINAL)
    while not (
        len(run.children()) > 1 if starting == "workers" else "numpy" in Path(f"/proc/{run.pid}/maps").read_text()
    ):
        assert run.poll() is None
        time.sleep(0.005)
    os.killpg(run.pid, signal.SIGINT)
    assert (run.communicate(timeout=60)[1], run.returncode) == (b"", 130)


@needs_pipes
def test_dask_gives_the_same_files_as_a_serial_run_though_its_workers_are_killed(command, serial):
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # Dask serves its health page regardless
    on_loopback = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": no_dashboard}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **on_loopback) as cluster,
        run_stuck_in_last_case(command, "--scheduler", cluster.scheduler_address) as run,
    ):
        for nanny in cluster.workers.values():
            psutil.Process(nanny.pid).kill()
        assert run.wait(timeout=200) == 0
    assert contents("out") == serial
