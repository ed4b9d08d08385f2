"""Time `lesion-self-train batch` on 10, 100 and 1000 small cases, and watch its memory.

python Testing/benchmarks/cohort.py [--jobs N]
"""

import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import SimpleITK as sitk

from lesion_self_train.image.grid import bounding_box
from lesion_self_train.phantom import breast_phantom

COUNTS = (10, 100, 1000)  # starting takes longer than ten small cases do, so the third shows the trend


def write_cohorts(root):
    """The phantom's box, with other noise in every case. Each cohort is a manifest."""
    phantom = breast_phantom()
    box = bounding_box(sitk.GetArrayViewFromImage(phantom.roi))[::-1]
    rows = []
    for number in range(1, max(COUNTS) + 1):
        image = sitk.AdditiveGaussianNoise(phantom.images[0][box], standardDeviation=5, seed=number)
        sitk.WriteImage(image, root / f"{number}.nrrd")
        rows.append(f"{number},{number}.nrrd,strokes.nrrd,roi.nrrd\n")
    sitk.WriteImage(phantom.strokes[box], root / "strokes.nrrd")
    sitk.WriteImage(phantom.roi[box], root / "roi.nrrd")
    for count in COUNTS:
        (root / f"{count}.csv").write_text("case,image,seeds,roi\n" + "".join(rows[:count]))


def measured(*words):
    """The command's seconds on the clock and on the processor, and the most MB held at once, workers included."""
    start, busy, peak = time.perf_counter(), {}, 0
    run = psutil.Popen([sys.executable, "-m", "lesion_self_train", *map(str, words)], stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error):
            processes = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
            busy.update((process.pid, sum(process.cpu_times()[:2])) for process in processes)
        time.sleep(0.05)
    if run.returncode:
        raise SystemExit("The batch failed.")
    return time.perf_counter() - start, sum(busy.values()), peak / 1e6


def main():
    parser = ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--jobs", type=int, default=0)
    jobs = parser.parse_args().jobs
    print("| Cases | Seconds | Processor seconds | Peak memory, MB |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        root = Path(folder)
        write_cohorts(root)
        for count in COUNTS:
            words = ("batch", root / f"{count}.csv", "-o", root / f"results-{count}", "--jobs", jobs)
            seconds, busy, memory = measured(*words)
            print(f"| {count} | {seconds:.1f} | {busy:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    main()
