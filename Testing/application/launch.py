"""Run a script in the real application, with this checkout's module."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

INSIDE = Path(__file__).parent / "inside"
MODULE = Path(__file__).parents[2] / "LesionSelfTrain"


def find_slicer():
    return os.environ.get("SLICER_EXECUTABLE") or shutil.which("Slicer")


def run_in_slicer(script, *arguments, home=None):
    """The script finds its arguments in `sys.argv`, and must end Slicer itself.

    Slicer's settings are thrown away, unless it is given a `home` folder to keep them in.
    """
    command = [find_slicer(), "--no-splash", "--additional-module-paths", MODULE]
    command += ["--ignore-slicerrc"] if home else ["--testing"]
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1200x24", *command]
    return subprocess.run(
        [*command, "--python-script", script, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"XDG_CONFIG_HOME": str(home)} if home else None,
        timeout=900,
        check=False,
    )
