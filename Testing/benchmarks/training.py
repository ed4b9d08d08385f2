"""Time training, applying and comparing, each beside the work that it cannot do without. It needs PyTorch.

    python Testing/benchmarks/training.py CASES ...

Each folder gives its first four cases. Times are of the processor, on one thread.
"""

import resource
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from timing import report

import lesion_self_train as lst
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.network.stock import LESION_2D, LESION_3D
from lesion_self_train.network.training.trainer import Trainer, segmentation_loss

STEPS = 20


def seconds(work):
    """The better of two runs, with any child process's time."""

    def now():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once():
        start = now()
        work()
        return now() - start

    return min(once(), once())


def bare_steps(stock):
    trainer = Trainer(stock.unet, stock.weights, torch.device("cpu"), muon=False)
    inputs = torch.randn(4, *[stock.side] * stock.unet.dimensions, stock.unet.inputs)
    for step in range(STEPS):
        trainer.step(segmentation_loss(trainer.predict(inputs), (inputs[..., 0] > 1).float()), step, 0)


def command(*words):
    subprocess.run([sys.executable, "-m", "lesion_self_train", *words, "--threads=1"], check=True, capture_output=True)


def time_folder(folder, scratch):
    listed = [replace(files, images=files.images[:1], seeds=None) for files in list_cases(folder, "one-slice")[:4]]
    cases, path = [files.read() for files in listed], scratch / "model.json"
    model = lst.train(cases, method="unet", steps=1, threads=1)
    model.save(path)

    def boxes():
        return [lst.segment(case.images, roi=case.roi, threads=1) for case in cases]

    def timed(work, ours, peer, theirs):
        report(f"{Path(folder).name}: {work}", seconds(ours), peer, seconds(theirs))

    stock = LESION_2D if model.predictor.unet.dimensions == 2 else LESION_3D
    timed(
        f"train unet, {STEPS} steps",
        lambda: lst.train(cases, method="unet", steps=STEPS, threads=1),
        "bare PyTorch steps",
        lambda: bare_steps(stock),
    )
    timed("train impst", lambda: lst.train(cases, threads=1), "segment", boxes)
    timed("apply unet", lambda: [model.apply(case.images, case.roi, threads=1) for case in cases], "segment", boxes)
    named = {case.name: case for case in cases}
    timed("compare impst", lambda: lst.compare(named, "impst", traced=0, threads=1), "segment", boxes)
    words = *listed[0].images, "--roi", listed[0].roi, "-o", scratch / "out.nrrd"
    timed("apply, cold", lambda: command("apply", path, *words), "segment, cold", lambda: command("segment", *words))


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with TemporaryDirectory() as scratch:
        for folder in sys.argv[1:]:
            time_folder(folder, Path(scratch))
