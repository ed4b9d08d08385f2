"""The panel and the effect in the real application: against the engine alone, and "Save and next" against loading.

SLICER_EXECUTABLE=... python Testing/benchmarks/application.py [outline] [small] [large]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "application"))

from launch import INSIDE, find_slicer, run_in_slicer

if __name__ == "__main__":
    if find_slicer() is None:
        sys.exit("Slicer was not found; set SLICER_EXECUTABLE or put it on the PATH.")
    run = run_in_slicer(INSIDE / "timings.py", *sys.argv[1:])
    lines = [line.removeprefix("| ") for line in run.stdout.splitlines() if line.startswith("| ")]
    print("\n".join(lines) if lines and "Traceback" not in run.stdout else run.stdout)
    sys.exit(run.returncode)
