"""The preview in the real application, on 512x512x200: its speed, the event loop's stalls, and Cancel's delay.

SLICER_EXECUTABLE=... python Testing/benchmarks/application.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "application"))

from launch import INSIDE, find_slicer, run_in_slicer

if __name__ == "__main__":
    if find_slicer() is None:
        sys.exit("Slicer was not found; set SLICER_EXECUTABLE or put it on the PATH.")
    run = run_in_slicer(INSIDE / "timings.py")
    lines = [line.removeprefix("| ") for line in run.stdout.splitlines() if line.startswith("| ")]
    print("\n".join(lines) if lines and "Traceback" not in run.stdout else run.stdout)
    sys.exit(run.returncode)
